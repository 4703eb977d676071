"""Provides jobs that are shell scripts, and their own account of what they did."""

import shlex
from itertools import accumulate

from harness import processes
from harness.paths import FIXTURES
from harness.waiting import until

LIBRARY = (FIXTURES / "job.sh").read_text()


class Board:
    """Manages a folder where a test and its jobs meet. The jobs' side is fixtures/job.sh."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        self._log = folder / "log"
        self._log.touch()
        (folder / "job.sh").write_text(LIBRARY)

    def script(self, body):
        return f'board={shlex.quote(str(self.folder))}\n. "$board/job.sh"\n{body}\n'

    def program(self, name, body):
        """Saves the script as an executable, for a run whose prompt is prose."""
        file = self.folder / name
        file.write_text("#!/bin/sh\n" + self.script(body))
        file.chmod(0o755)
        return file

    def job(self, body, **keys):
        """Returns the keys of a run of this script. generic-shell hands the task's file to the
        shell."""
        return {
            "driver": "generic-shell",
            "executable": "/bin/sh",
            "task": self.script(body),
        } | keys

    def options(self, body):
        """Returns the keys of `job` as options of `troupe run`."""
        return [word for key, value in self.job(body).items() for word in (f"--{key}", value)]

    def open(self, gate):
        (self.folder / f"{gate}.gate").touch()

    def entries(self):
        """Returns the run, event and value of each note, in their order."""
        return [line.split(" ", 2) for line in self._log.read_text().split("\n")[:-1]]

    def runs(self, event):
        """Returns the run behind each note of this event, in the order of the notes."""
        return [run for run, noted, _ in self.entries() if noted == event]

    def values(self, event, run=None):
        notes = self.entries()
        return [value for by, noted, value in notes if noted == event and run in (None, by)]

    def await_notes(self, event, count=1):
        until(lambda: len(self.runs(event)) >= count, f"{count} jobs to note '{event}'")
        return self.runs(event)

    def most_at_once(self):
        steps = {"start": 1, "end": -1}
        return max(accumulate(steps.get(event, 0) for _, event, _ in self.entries()))

    def living(self, event):
        """Returns the live processes among those whose pids were noted with this event."""
        return processes.known_as(self.values(event))
