"""The form that saves a new profile."""

import os
from collections.abc import Collection
from pathlib import Path

from textual.binding import Binding

from zkui.connections.hosts import parse_connect_string
from zkui.connections.profile import Login, PasswordSource, Profile, Tls
from zkui.connections.profiles.edits import add_profile, check_savable
from zkui.errors import InputError
from zkui.files import user_path
from zkui.screens.dialogs.form import Answers, Field, Form

_TLS_FILES = (
    Field("CA file", placeholder="optional; empty trusts the system's store"),
    Field("Client certificate", placeholder="optional, for mutual TLS"),
    Field("Client key", placeholder="empty if it is in the certificate's file"),
)
_FIELDS = (
    Field("Name", placeholder="prod"),
    Field("Hosts", placeholder="zk1:2181,zk2:2181/optional/chroot"),
    Field("User", placeholder="optional, for digest auth"),
    Field("Password variable", placeholder="its name; empty to be asked each time"),
    *_TLS_FILES,
)
_SWITCHES = ("TLS", "Protected", "Read-only")
_HINT = "A name and a host are enough."


class ProfileForm(Form[Profile]):
    """Saves a new profile and dismisses with it. There is no field for a password."""

    BINDINGS = [Binding("ctrl+s", "after_typed_keys('submit')", priority=True)]
    DEFAULT_CSS = "ProfileForm { background: $background; }"
    SUBMIT_KEYS = "enter save and connect"

    def __init__(self, taken: Collection[str] = ()) -> None:
        title = "New profile" if taken else "Welcome to zkui · add a profile"
        super().__init__(title, _FIELDS, self._save, _SWITCHES, _HINT)
        self._taken = taken

    def hint_for(self, answers: Answers) -> str:
        name, hosts, *others = (text.strip() for text in answers.texts)
        if any(others[-len(_TLS_FILES) :]):
            self.switches[0].value = True
        self._refuse_if_taken(name)
        # Placeholders, so that a field is checked before the others are filled.
        _profile(Answers([name or "name", hosts or "host", *others], answers.switches))
        return "Enter saves and connects." if name and hosts else _HINT

    def action_submit(self) -> None:
        if empty := [entry for entry in self.inputs[:2] if not entry.value.strip()]:
            self.set_focus(empty[0])
        else:
            super().action_submit()

    def _save(self, answers: Answers) -> Profile:
        profile = _profile(answers)
        self._refuse_if_taken(profile.name)
        add_profile(profile)
        return profile

    def _refuse_if_taken(self, name: str) -> None:
        if name in self._taken:
            raise InputError(f"There is already a profile '{name}'.")


def _profile(answers: Answers) -> Profile:
    name, hosts, user, variable, *files = (text.strip() for text in answers.texts)
    tls, protected, read_only = answers.switches
    if variable and not user:
        raise InputError("A password needs a user.")
    # This also keeps out of the file a password that is typed here by mistake.
    if variable and variable not in os.environ:
        raise InputError("No variable of that name is set. Leave it empty to be asked.")
    ca, cert, key = map(_file, _TLS_FILES, files)
    profile = parse_connect_string(hosts)._replace(
        name=name,
        digest=Login(user, PasswordSource(env=variable or None)) if user else None,
        tls=Tls(ca, cert, key) if tls or any(files) else None,
        protected=protected,
        read_only=read_only,
    )
    return check_savable(profile)


def _file(field: Field, text: str) -> Path | None:
    if text and not os.path.isfile(user_path(text)):  # noqa: PTH113
        raise InputError(f"{field.label}: there is no file {text}.")
    return Path(text) if text else None
