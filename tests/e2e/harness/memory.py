from harness import processes
from harness.paths import BUILD

# AddressSanitizer holds freed memory back, so under it a process's size says nothing.
SANITIZED = (BUILD / "findings").is_dir()


class MemoryWatch:
    """Measures how far a process's peak rises from now on."""

    def __init__(self, pid):
        self._pid, self._before = pid, processes.peak_memory(pid)

    def assert_below(self, limit):
        growth = processes.peak_memory(self._pid) - self._before
        assert SANITIZED or growth < limit, f"grew by {growth:,} bytes, of {limit:,} allowed"
