"""Plays the user of one folder, who knows at each step what it has to hold."""

import subprocess

from harness.project import has_settled
from harness.repository import commit_everything, git
from power import work


class FolderUser:
    """Orders a run, waits for it, compares the folder, and now and then undoes the run. A step
    that a cut interrupts is repeated after the next boot."""

    def __init__(self, folder, load, evidence, is_tracked):
        self.folder, self._load, self._evidence = folder, load, evidence
        self._is_tracked = is_tracked
        self._arrived = []  # The changes of these runs have to be in the folder.
        self._branches = {"main"}
        self._order = self._root = None
        self._signers = []
        self.step = self._begin
        for name, text in work.files_after([]).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        if is_tracked:
            commit_everything(folder)

    def is_idle(self):
        return self.step == self._begin

    def is_half_changed(self):
        """Whether the folder is in no state that a whole series of jobs leaves."""
        found = work.files_in(self.folder)
        return found != work.files_after((found.get("edited/0") or "").split()[1:])

    def _begin(self):
        if self._load.is_ordering:
            more = work.COMMIT if self._is_tracked else ""
            self._order = self._load.new_order(more, folder=str(self.folder))
            self.step = self._submit

    def _submit(self):
        self._root = self._load.submit(self._order)
        self.step = self._await_run

    def _settled_root(self):
        status, record = self._load.machine.ask("GET", f"/v1/runs/{self._root}")
        assert status == 200, f"the acknowledged run {self._root} is gone: {record}"
        return record if has_settled(record) else None

    def _await_run(self):
        if not (root := self._settled_root()):
            return
        family = [run for run in self._load.recent_runs() if run["root"] == self._root]
        changes = root["changes"]
        is_applied = changes["state"] == "applied"
        self._signers = work.authors(family) if is_applied else []
        branches = {f"troupe/{self._root}"} if is_applied and self._is_tracked else set()
        faults = self._faults(self._arrived + self._signers, self._branches | branches)
        if is_applied != work.is_due(family):
            faults.append(f"the family ended as {[run['state'] for run in family]}")
        self._note(faults, f"{self._root} was {changes['state']} ({changes['message']})")
        self._arrived += self._signers
        self._branches |= branches
        self._evidence.counts[changes["state"]] += 1
        self.step = self._undo if is_applied and self._load.wants_undo() else self._begin

    def _undo(self):
        status, answer = self._load.machine.ask("POST", f"/v1/runs/{self._root}/undo")
        # A conflict means that a request whose answer was lost has taken effect.
        assert status in (202, 409), f"the undo of {self._root} was refused: {answer}"
        self.step = self._await_undo

    def _await_undo(self):
        if not (root := self._settled_root()):
            return
        arrived = self._arrived[: -len(self._signers)]
        branches = self._branches - {f"troupe/{self._root}"}
        faults = self._faults(arrived, branches)
        if root["changes"]["state"] != "kept":
            faults.append(f"its changes are {root['changes']['state']}")
        self._note(faults, f"{self._root} was undone ({root['changes']['message']})")
        self._arrived, self._branches = arrived, branches
        self._evidence.counts["undone"] += 1
        self.step = self._begin

    def check_at_last(self):
        faults = self._faults(self._arrived, self._branches)
        if self._is_tracked:
            faults += [f"{lock} is left" for lock in (self.folder / ".git").rglob("*.lock")]
            try:
                git(self.folder, "fsck", "--no-dangling", "--no-progress")
            except subprocess.CalledProcessError:
                faults.append("git fsck fails")
        self._note(faults, "the last cut")

    def _faults(self, arrived, branches):
        faults = [work.difference(work.files_in(self.folder), work.files_after(arrived))]
        if self._is_tracked:
            heads = self.folder / ".git/refs/heads"
            found = {str(ref.relative_to(heads)) for ref in heads.rglob("*") if ref.is_file()}
            faults += [f"the branch {name} is missing" for name in branches - found]
            faults += [f"the branch {name} should not exist" for name in found - branches]
        return [fault for fault in faults if fault]

    def _note(self, faults, occasion):
        self._load.machine.require_power()  # What was read from a dead disk means nothing.
        self._evidence.wrong_folders += [
            f"{self.folder.name}, after {occasion}: {fault}" for fault in faults
        ]
