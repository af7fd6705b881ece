"""A directory under test, the right answers about it, and the timing of a process on it."""

import json

from benchmarks import tools
from benchmarks.data_directory.building import FACTS, numbered


class Subject:
    def __init__(self, folder, kind, scratch):
        self.path, self._scratch = folder / kind, scratch
        self.facts = json.loads((folder / FACTS).read_text())
        self.rounds = self.facts["rounds"]
        self.snapshots = numbered(self.path / "version-2", "snapshot")
        self.logs = numbered(self.path / "version-2", "log")
        self.patience = tools.LONGEST * max(self.facts["scale"], 1)

    def at(self, number):
        """The source at the end of a round."""
        return f"{self.path}@{self.rounds[number]['zxid']:#x}"

    @property
    def farthest_round(self):
        """The round with the most transactions between it and the snapshot before it."""
        starts = [int(file.name.split(".")[1], 16) for file in self.snapshots]
        distances = [
            min(each["zxid"] - start for start in starts if start <= each["zxid"])
            for each in self.rounds
        ]
        return distances.index(max(distances))

    def time(self, tool, *command, exit_status=0):
        words = list(map(str, command))
        return tools.time_process(
            tool, words, self._scratch, self.patience, exit_status=exit_status
        )

    def zkui(self, *arguments, exit_status=0):
        return self.time(tools.COMMAND, tools.ZKUI, *arguments, exit_status=exit_status)
