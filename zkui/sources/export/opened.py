"""Opens a file for browsing."""

from pathlib import Path

from zkui.connections.offline import OfflineClient, StoredNode
from zkui.job import Job
from zkui.sources.export.file_source import FileSource
from zkui.sources.export.reader import read_file
from zkui.znodes.node import Presence
from zkui.znodes.scope import EVERYTHING


def open_file(file: Path, job: Job) -> tuple[OfflineClient, str]:
    source = FileSource(read_file(file, job))
    stored = {
        node.path: StoredNode(
            node.data,
            node.acl or (),
            node.children,
            node.sequence,
            node.presence is Presence.EPHEMERAL,
            node.presence is not Presence.UNREADABLE,
            node.version,
        )
        for node in source.walk("/", EVERYTHING, with_data=True)
    }
    return OfflineClient(file.name, stored), source.top
