"""Kerberos (RFC 4752) through the system's GSSAPI library, so that krb5.conf applies."""

import os
import threading
from typing import Any

import gssapi
from gssapi.exceptions import GeneralError
from gssapi.raw.misc import GSSError

from zkui.connections.profile import Kerberos
from zkui.connections.sasl.mechanism import NO_SASL, LoginFailed, Rejected, Send
from zkui.znodes.printable import printable

_NO_SECURITY_LAYER = b"\x01\0\0\0"
_NO_CACHE = 0x96C73AC3  # KRB5_FCC_NOFILE
_WRONG_KEY = (0x96C73A18, 0x96C73A1F)  # KRB5KDC_ERR_PREAUTH_FAILED, KRB5KRB_AP_ERR_BAD_INTEGRITY
_FLAGS = gssapi.RequirementFlag.mutual_authentication | gssapi.RequirementFlag.integrity
# Sessions share a keytab's tickets, and two must not fill the cache at once.
_TICKETS = threading.Lock()


class Gssapi:
    def __init__(self, settings: Kerberos) -> None:
        self._settings = settings
        self.user = settings.principal

    def log_in(self, host: str, send: Send) -> None:
        service = f"{self._settings.service}/{host}"
        with _TICKETS:
            credentials = self._credentials()
            try:
                name = gssapi.Name(
                    f"{self._settings.service}@{host}", gssapi.NameType.hostbased_service
                )
                context = gssapi.SecurityContext(
                    name=name, creds=credentials, mech=gssapi.MechType.kerberos, flags=_FLAGS
                )
                ticket = context.step()
            except (GSSError, GeneralError) as error:
                raise LoginFailed(
                    f"no Kerberos ticket for the service {printable(service)}: {_reason(error)}."
                ) from None
        try:
            _present(context, ticket or b"", send)
        except Rejected:
            raise LoginFailed(
                f"the Kerberos ticket for {printable(service)} was refused. The server may run "
                "as another principal, have an outdated keytab, or have its clock set wrong."
            ) from None
        except (GSSError, GeneralError) as error:
            raise LoginFailed(f"the Kerberos login failed: {_reason(error)}.") from None

    def _credentials(self) -> gssapi.Credentials:
        """Load the credentials. Each connection does so again, to pick up a later `kinit`."""
        keytab = self._settings.keytab
        store: Any = None
        if keytab:
            if not os.access(keytab, os.R_OK):
                raise LoginFailed(f"the keytab {printable(str(keytab))} is missing or unreadable.")
            # A cache in memory leaves the user's own tickets alone.
            store = {
                b"client_keytab": b"FILE:" + bytes(keytab),
                b"ccache": f"MEMORY:zkui-{hash(self._settings)}".encode(),
            }
        try:
            # After the first login it is pinned, or a `kinit` as another would switch users.
            name = gssapi.Name(self.user, gssapi.NameType.kerberos_principal) if self.user else None
            credentials = gssapi.Credentials(
                name=name, usage="initiate", mechs=[gssapi.MechType.kerberos], store=store
            )
            self.user = str(credentials.name)
        except (GSSError, GeneralError) as error:
            if keytab:
                problem = f"the keytab {printable(str(keytab))} gives no Kerberos ticket"
                # Where the keytab has no key to try, Kerberos speaks only of the empty cache.
                if getattr(error, "min_code", 0) == _NO_CACHE:
                    cause = f"it holds no key for {printable(self.user or 'any principal')}"
                elif getattr(error, "min_code", 0) in _WRONG_KEY:
                    cause = "its key is wrong or outdated"
                else:
                    cause = _reason(error)
                raise LoginFailed(f"{problem}: {cause}.") from None
            raise LoginFailed(f"no Kerberos ticket: {_reason(error)}. Run `kinit`.") from None
        return credentials


def _present(context: gssapi.SecurityContext, ticket: bytes, send: Send) -> None:
    answer = send(ticket)
    if answer is None:
        raise LoginFailed(f"the server did not take the Kerberos ticket. {NO_SASL}.")
    if b'realm="zk-sasl-md5"' in answer:
        raise LoginFailed("the server wants DIGEST-MD5 (`sasl` in the profile), not Kerberos.")
    offer = send(context.step(answer) or b"")
    if offer is None:
        raise Rejected
    context.unwrap(offer)
    send(context.wrap(_NO_SECURITY_LAYER, encrypt=False).message)


def _reason(error: Exception) -> str:
    """Kerberos's own error message, without GSSAPI's general prefix."""
    if isinstance(error, GSSError):
        own = bool(error.min_code)
        words = error.get_all_statuses(error.min_code if own else error.maj_code, not own)
        return printable(", ".join(words).rstrip("."))
    return printable(str(error))
