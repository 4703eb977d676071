"""Runs a test's jobs in one of the images that scripts/test made."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from harness import processes
from harness.agents import PI
from harness.case import Sandboxed
from harness.paths import FIXTURES
from harness.waiting import TIMEOUT, until

SETTINGS = (FIXTURES / "image/containers.conf").read_text()


class Podman:
    """Makes a store in the test's scratch folder, with the prepared images read-only below it."""

    def __init__(self, troupe, folder, images):
        self.troupe = troupe
        self.folder = folder
        (folder / "xdg").mkdir(mode=0o700)
        settings = f"""{SETTINGS}tmp_dir = "{folder}/tmp"
            [network]
            network_config_dir = "{folder}/networks"
        """
        storage = f"""[storage]
            driver = "overlay"
            runroot = "{folder}/run"
            graphroot = "{folder}/store"
            rootless_storage_path = "{folder}/store"
            [storage.options]
            additionalimagestores = ["{images}"]
            [storage.options.overlay]
            skip_mount_home = "true"
        """
        troupe.env |= {
            "CONTAINERS_CONF": str(troupe.write(folder / "containers.conf", settings)),
            "CONTAINERS_STORAGE_CONF": str(troupe.write(folder / "storage.conf", storage)),
            "XDG_RUNTIME_DIR": str(folder / "xdg"),
        }

    def call(self, *args):
        options = {"env": self.troupe.env, "cwd": "/", "timeout": TIMEOUT, "text": True}
        result = subprocess.run(["podman", *args], capture_output=True, check=False, **options)
        assert result.returncode == 0, f"podman {args}:\n{result.stderr}"
        return result.stdout

    def containers(self):
        return self.call("ps", "--all", "--external", "--format={{.Names}}").split()

    def build(self, name, *lines):
        file = self.troupe.write(self.folder / name / "Containerfile", "\n".join(lines))
        self.call("build", "--pull=never", "--tag", name, file.parent)

    def wrap(self, run, board):
        """Restarts the node with a script in place of `podman run`. The real one is $podman."""
        script = f"""podman={shutil.which("podman")}
            [ "$2" = run ] || exec "$podman" "$@"
            {run}"""
        self.troupe.add_program("podman", board.script(script))
        self.troupe.stop_node()
        self.troupe.start_node()

    def remove_all(self):
        if self.troupe.node:
            self.troupe.node.kill()
        self.call("rm", "--all", "--force", "--time=0", "--volumes")


class InImage(Sandboxed):
    """Mix this in first. With AsUser, Podman runs without root."""

    image = "tools"

    def _use_the_sandbox(self):
        stores = os.environ.get("TROUPE_TEST_IMAGES")
        if not stores:
            self.skipTest("there are no images; scripts/test makes them as root, given pi")
        folder = self.scratch / "podman"
        self.show_folder(Path(stores, str(os.geteuid())), at=folder / "images")
        self.podman = Podman(self.troupe, folder, folder / "images")
        self.addCleanup(self.podman.remove_all)
        self.troupe.defaults["image"] = self.image
        super()._use_the_sandbox()

    def tearDown(self):
        super().tearDown()
        until(lambda: all(map(self._is_kept, self.podman.containers())), "containers to be removed")

    def _is_kept(self, container):
        record = self.troupe.state / "attempts" / container.removeprefix("troupe-") / "process.json"
        return processes.alive(json.loads(record.read_text())["pids"]["keeper"])


class AgentInImage(InImage):
    """pi comes from the image alone. The other agents are too large to copy, and are mounted."""

    image = "pi"

    def install(self, agent):
        if agent != PI:
            super().install(agent)
            folder = self.troupe.env["PATH"].partition(":")[0]
            self.troupe.defaults["mounts"] += [folder, f"{folder}/../lib/node_modules"]
            self.troupe.defaults["env"] = {"PATH": f"{folder}:/usr/local/bin:/usr/bin"}

    def assert_only_the_node_is_left(self):
        """Without root, Podman keeps one process of its own, for all containers."""
        pause = [int(file.read_text()) for file in self.podman.folder.glob("[tx]*/**/pause.pid")]
        ours = {self.troupe.node.pid, *pause}
        until(lambda: set(processes.descendants()) == ours, "the job's processes to end")
