"""These loops start bubblewrap, with no queue and no record."""

import shutil
import subprocess
import time

from harness.case import attempt_file
from harness.paths import BUILD
from harness.project import Project
from sides.common import SLOTS
from sides.troupe import NO_OP


class Bubblewrap:
    """Starts the plainest sandbox, which shows the whole machine."""

    def __init__(self, _scratch):
        self.options = ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc"]
        self.options += ["--dev", "/dev", "--tmpfs", "/tmp"]

    def jobs_a_second(self, count):
        began = time.perf_counter()
        command = ["xargs", "-P", str(SLOTS), "-n", "1", "bwrap", *self.options, "/bin/true"]
        subprocess.run(command, input=b"x\n" * count, check=True)
        return count / (time.perf_counter() - began)


class SameMounts(Bubblewrap):
    """Starts the sandbox that Troupe builds, with the options recorded from one run."""

    def __init__(self, scratch):
        heard = scratch / "options"
        project = Project(scratch, BUILD)
        overhear = f'[ "$1" != --args ] || cat "/proc/self/fd/$2" >{heard}'
        project.add_program("bwrap", f'{overhear}\nexec {shutil.which("bwrap")} "$@"')
        project.start_node(sandbox="bubblewrap")
        record = project.run(NO_OP)
        project.stop_node()
        attempt_file(record, "tmp").mkdir(exist_ok=True)  # The node removes it after the run.
        self.options = heard.read_text().split("\0")[:-1]
