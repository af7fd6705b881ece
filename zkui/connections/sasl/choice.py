"""Picks the SASL mechanism that a profile asks for."""

from zkui.connections.errors import ConnectError, Stage
from zkui.connections.profile import Credentials, Profile
from zkui.connections.sasl.mechanism import Mechanism


def mechanism_for(profile: Profile, credentials: Credentials) -> Mechanism | None:
    if profile.sasl:
        from zkui.connections.sasl.digest_md5 import DigestMd5

        if credentials.sasl_password is None:
            raise ConnectError(Stage.AUTH, f"No password was given for {profile.sasl.user}.")
        return DigestMd5(profile.sasl.user, credentials.sasl_password)
    if profile.kerberos:
        try:
            from zkui.connections.sasl.kerberos import Gssapi
        except ImportError as error:
            raise ConnectError(
                Stage.AUTH,
                f"Kerberos needs the extra zkui[kerberos], which is not installed ({error}).",
            ) from None
        return Gssapi(profile.kerberos)
    return None
