"""Files that the user names in a form."""

import os
from pathlib import Path

from zkui.errors import InputError
from zkui.files import user_path
from zkui.writes.operator import Operator
from zkui.writes.outcome import Declined


def file_named(text: str) -> Path:
    if not text.strip():
        raise InputError("Name a file.")
    return user_path(text.strip())


def confirm_replacing(file: Path, operator: Operator) -> None:
    if os.path.exists(file) and not operator.confirm(f"{file} exists. Replace it?"):  # noqa: PTH110
        raise Declined("No file was written.")
