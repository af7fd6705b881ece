"""The form for one ACL entry's scheme and id. A password is hashed here, and never stored."""

import ipaddress

from textual.app import ComposeResult
from textual.widgets import Label

from zkui.connections.digest_algorithm import find_algorithm
from zkui.errors import InputError
from zkui.screens.background import run_in_background
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.form import FIELD_KEYS
from zkui.screens.editing.edit_dialog import EditDialog
from zkui.widgets.form_parts import Picker
from zkui.widgets.line_input import LineInput
from zkui.znodes import acl as acls
from zkui.znodes.acl import AclEntry
from zkui.znodes.printable import printable

# What each scheme's id is called, and whom the entry lets in.
_SCHEMES = {
    "world": ("", "Everyone who can connect."),
    "auth": ("", "Every login of this session. The server puts their ids in its place."),
    "digest": ("User", "Only a hash of the password is kept. With no password, give user:hash."),
    "ip": ("Address", "An address or a network, as in 10.0.0.7 or 10.0.0.0/8."),
    "sasl": ("Principal", "A SASL user or a Kerberos principal, as the server names it."),
    "x509": ("Subject", "A client certificate's subject, as in CN=ops,O=Example."),
}
_FIXED_IDS = {"world": "anyone", "auth": ""}


class AclEntryForm(EditDialog[AclEntry]):
    BINDINGS = FIELD_KEYS
    DEFAULT_CSS = """
    AclEntryForm > .frame { height: 13; padding: 1 2 0 2; }
    AclEntryForm #verdict { dock: bottom; height: 2; }
    """

    def __init__(self, browser: BrowserBase, entry: AclEntry) -> None:
        super().__init__(browser)
        self._entry = entry
        # A server may have a provider of its own.
        self._schemes = {**_SCHEMES, entry.scheme: _SCHEMES.get(entry.scheme, ("Id", ""))}
        self._scheme = Picker(list(self._schemes), entry.scheme, self._follow_scheme)
        shown = entry.id.removesuffix(":x") if entry.is_masked else entry.id
        self._shown = "" if entry.scheme in _FIXED_IDS else printable(shown)
        self._identity, self._label = LineInput(self._shown), Label()
        self._password, self._again = LineInput(password=True), LineInput(password=True)

    def compose(self) -> ComposeResult:
        with self.frame("ACL entry", "←→ scheme · tab next · enter take · esc cancel"):
            yield self.row("Scheme", self._scheme)
            yield self.row(self._label, self._identity, id="identity")
            yield self.row("Password", self._password).add_class("secret")
            yield self.row("Again", self._again).add_class("secret")
            yield self.message

    def on_mount(self) -> None:
        self._follow_scheme()
        self.set_focus(self._scheme)

    def _follow_scheme(self) -> None:
        label, hint = self._schemes[self._scheme.value]
        self._label.update(label)
        self.query_one("#identity").display = bool(label)
        self.query(".secret").set(display=self._scheme.value == "digest")
        self.show_message(hint)

    async def action_submit(self) -> None:
        scheme, typed = self._scheme.value, self._identity.value
        identity = self._entry.id if typed and typed == self._shown else typed.strip()
        if scheme in _FIXED_IDS:
            identity = _FIXED_IDS[scheme]
        elif not identity:
            raise InputError(f"Give the {self._schemes[scheme][0].lower()}.")
        elif scheme == "ip":
            try:
                ipaddress.ip_network(identity, strict=False)
            except ValueError:
                raise InputError("That is no address or network, such as 10.0.0.0/8.") from None
        password, again = self._password.value, self._again.value

        def make_entry() -> AclEntry:
            id = self._digest(identity, password, again) if scheme == "digest" else identity
            return acls.check_writable((AclEntry(scheme, id, self._entry.permissions),))[0]

        # Hashing asks the server for its algorithm.
        await run_in_background(self, make_entry, self.dismiss, self.failed).wait()

    def _digest(self, identity: str, password: str, again: str) -> str:
        user, colon, _ = identity.partition(":")
        if password != again:
            raise InputError("The two passwords differ.")
        if not password and not colon:
            raise InputError("Give the password, twice.")
        if password and colon and identity != self._entry.id:
            raise InputError("A user's name has no colon.")
        if not password:
            return identity
        if algorithm := find_algorithm(self.browser.client):
            return acls.digest_id(user, password, algorithm)
        raise InputError(
            "Cannot tell how this server hashes passwords. Use the scheme auth, or give the "
            "user:hash from the shell's `digest --algorithm`."
        )
