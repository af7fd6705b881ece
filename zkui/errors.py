"""The base classes of the errors that are shown to the user."""


class ZkuiError(Exception):
    """A failure whose message is complete: what failed, where, and what to try.

    Front ends show the message as plain text, with no traceback. It never holds a password.
    """


class InputError(ZkuiError):
    """An argument or a file that cannot be used as it is."""
