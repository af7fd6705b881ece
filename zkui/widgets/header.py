"""The top line: where you are, as whom, and whether it is live."""

from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.profile import Endpoint, Profile, Tls
from zkui.connections.session import State
from zkui.widgets.lines import FixedLines, shorten, spread, width_of
from zkui.znodes import paths, units
from zkui.znodes.printable import printable
from zkui.znodes.stat import hex_id
from zkui.znodes.text_spans import Line, Span

_ROOM_FOR_A_NAME = 12


class Status(NamedTuple):
    """What the header shows of a connection."""

    profile: Profile
    server: Endpoint | None
    state: State
    users: list[str]
    watches: int
    no_quorum: bool

    @classmethod
    def of(cls, client: Client) -> "Status":
        users = [*filter(None, [client.sasl_user]), *client.users]
        no_quorum = client.server_is_read_only
        return cls(
            client.profile, client.endpoint, client.state, users, client.watch_count, no_quorum
        )


class PastStatus(NamedTuple):
    """What the header shows of a moment in a data directory."""

    name: str
    zxid: int
    time: int | None
    age: str
    later: int
    """How many transactions the directory has after it."""


class Header(FixedLines, can_focus=False):
    DEFAULT_CSS = """
    Header {
        height: 1; border: none; padding: 0 1; background: $panel;
        overflow: hidden; scrollbar-gutter: auto;
    }
    Header.protected { background: $error 45%; }
    Header.past { background: $warning 25%; }
    """

    _status: Status | PastStatus | str | None = None

    def show(self, status: Status | PastStatus | str) -> None:
        """Show the state of a connection, a moment in the past, or the name of a file."""
        if status != self._status:
            self._status = status
            self.set_class(isinstance(status, Status) and status.profile.protected, "protected")
            self.set_class(isinstance(status, PastStatus), "past")
            self.on_resize()

    def on_resize(self) -> None:
        if self._status is None:
            return
        if isinstance(self._status, str):
            name = printable(self._status)
            self.show_lines([[(name, "strong"), ("  offline", "muted"), ("  read-only", "number")]])
            return
        if isinstance(self._status, PastStatus):
            self.show_lines([_past_line(self._status, self.text_width)])
            return
        profile, server, state, users, watches, no_quorum = self._status
        link: Span = ("● connected", "good")
        if no_quorum or state is not State.CONNECTED:
            link = (f"○ {'no quorum' if no_quorum else state} · STALE", "notice")
        address = str(server) if server and str(server) != profile.name else ""
        chroot = f"chroot {profile.chroot}" if profile.chroot != paths.ROOT else ""
        fields: list[Span] = [
            (profile.name, "strong"),
            (address, "muted"),
            (f"via {profile.ssh.host}" if profile.ssh else "", "accent"),
            link,
            ("PROTECTED" if profile.protected else "", "strong"),
            ("read-only" if profile.read_only or no_quorum else "", "number"),
            _tls_span(profile.tls),
            (", ".join(users), "accent") if users else (_without_login(profile), "muted"),
            (chroot, "plain"),
        ]
        # On a narrow screen the longest fields are shortened first, so that every one shows.
        for longest in range(max(self.text_width, 8), 7, -1):
            left = [
                (
                    shorten(printable(text), 22 if style in ("notice", "good") else longest, 5)
                    + "  ",
                    style,
                )
                for text, style in fields
                if text
            ]
            if width_of(left) <= self.text_width + 2:
                break
        count = [(units.count(watches, "watch", "watches"), "muted")]
        fits = width_of([*left, *count]) < self.text_width
        self.show_lines([spread(left, count, self.text_width) if fits else left])


def _past_line(status: PastStatus, width: int) -> Line:
    name, zxid, time, age, later = status
    left: list[Span] = [(" PAST ", "badge")]
    if time is not None:
        left += [(f"  {units.moment(time)}", "strong"), (f".{time % 1000:03}", "muted")]
    left += [("  zxid ", "muted"), (hex_id(zxid), "plain")]
    notes = [age, f"{later:,} from the end" if later else "its last moment"]
    room = width - width_of(left) - 4
    while notes and len(" · ".join(notes)) + min(len(name), _ROOM_FOR_A_NAME) > room:
        notes.pop()
    note = " · ".join(filter(None, notes))
    room = max(room - len(note), 4)
    left.append((f"  {shorten(printable(name), room, room)}", "strong"))
    return spread(left, [(note, "plain")], width)


def _tls_span(tls: Tls | None) -> Span:
    if tls is None:
        return "no TLS", "muted"
    kind = "mTLS" if tls.identity else "TLS"
    return (kind, "good") if tls.verify_hostname else (f"{kind} (name unchecked)", "notice")


def _without_login(profile: Profile) -> str:
    return profile.tls.identity.stem if profile.tls and profile.tls.identity else "anonymous"
