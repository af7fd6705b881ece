"""Reads saved connections from PrettyZoo's configuration or from Java client properties."""

import re
from pathlib import Path

from zkui.connections.importing import java_client, prettyzoo
from zkui.connections.importing.imported_profile import ImportedProfile
from zkui.errors import InputError
from zkui.files import decode_text, read_limited

MAX_BYTES = 4 * 2**20

_JSON = re.compile(rb'\A(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*[{\[]|"servers"\s*:')


def read_connections(
    file: Path | None, name: str | None, hosts: str | None
) -> list[ImportedProfile]:
    """Read the file, by default PrettyZoo's. Only Java's settings take a name and hosts."""
    if file is None and name is not None:
        return [java_client.read(None, name, hosts)]
    if file is None:
        file = prettyzoo.usual_file()
        if not file.exists():
            raise InputError(f"There is no {file}. Name PrettyZoo's file, or client properties.")
    content = read_limited(file, MAX_BYTES)
    if not content.strip():
        raise InputError(f"{file} is empty.")
    if not _JSON.search(content):
        return [
            java_client.read(file, prettyzoo.legal_name(file.stem) if name is None else name, hosts)
        ]
    if name is not None or hosts is not None:
        raise InputError(f"--name and --hosts are for Java client properties, and {file} is JSON.")
    arrivals = prettyzoo.read(decode_text(content, file), file)
    # PrettyZoo applies these to every connection, and they may be what switches TLS on.
    if (shared := file.with_name("zookeeper.properties")).is_file() and shared.stat().st_size:
        for arrival in arrivals:
            arrival.notes.append(f"The settings in {shared} are left behind.")
    return arrivals
