import os
from pathlib import Path

from harness import users
from harness.model import ModelTest


class PiTest(ModelTest):
    """Runs the pi that scripts/test installed, where it can reach only a scripted model."""

    def setUp(self):
        folder = os.environ.get("TROUPE_TEST_PI")
        if not folder or not Path(folder, "pi").exists():
            self.skipTest("pi is not installed; scripts/test does that, given Node 22.19 or newer")
        super().setUp()
        if self.sandboxed:
            folder = self._install_under_home(Path(folder))
        self.troupe.env["PATH"] = f"{folder}:{self.troupe.env['PATH']}"
        self.workspace = self.troupe.folder("workspace")

    def _install_under_home(self, folder):
        """As nvm and `npm install -g --prefix ~/.local` would. Returns the entries for PATH."""
        with users.original_rights():
            node, script = (folder / "node").resolve(), (folder / "pi").resolve()
            modules = (folder.parent / "node_modules").resolve()
        nvm, local = self.troupe.home / ".nvm/versions/node/v22", self.troupe.home / ".local"
        self.show_folder(node.parents[1], at=nvm)
        self.show_folder(modules, at=local / "lib/node_modules")
        (local / "bin").mkdir()
        (local / "bin/pi").symlink_to("../lib/node_modules" / script.relative_to(modules))
        return f"{local}/bin:{nvm}/bin"

    def pi(self, **keys):
        """The keys of a pi run. A retry, should there be one, comes at once."""
        return {"driver": "pi", "folder": str(self.workspace), "retryDelay": "10ms", **keys}

    def task(self, text="Tidy up.", **keys):
        return self.pi(**{"task": text, "model": "local/m1", **keys})
