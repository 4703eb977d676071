"""A cron rule that works on hosted repositories."""

from harness.forges.case import FLOW, Forges, flow_file
from harness.waiting import until

NEVER, EACH_SECOND = "0 0 1 1 *", "* * * * * *"
FILES = {"README": "A garden\n", FLOW: flow_file("Tidy the garden.")}
SIGN = 'note start; echo "$PF_TASK_ID" >>ledger; report "Run $PF_TASK_ID signed."'


class Schedules(Forges):
    """Mix this into a ModelTest. The rule is `upkeep`, and names no forge since there is one."""

    def upkeep(self, pattern=NEVER, **run):
        keys = {"repository": self.forge.repository, "flow": "fix", "task": "Remove dead code."}
        on = {"type": "cron", "id": "upkeep", "pattern": pattern}
        return {"on": on, "run": keys | {"retryDelay": "10ms", "attempts": 1} | run}

    def script_keys(self, script):
        return {"driver": "generic-shell", "executable": str(self.board.program("job", script))}

    def start_upkeep(self, script=SIGN, pattern=NEVER, **run):
        self.forge.create_repository(FILES)
        self.start_with_model(
            "ok", triggers=[self.upkeep(pattern, **self.script_keys(script), **run)]
        )

    def tick(self, status=0):
        """Returns the records of the runs that it started, once they have ended."""
        return self.troupe.json("run", "--trigger", "upkeep", status=status)

    def skips(self):
        """Returns what a tick says, which must start nothing."""
        before = len(self.troupe.runs())
        said = self.troupe.call("run", "--trigger", "upkeep").stderr
        self.assertEqual(len(self.troupe.runs()), before, said)
        return said

    def await_fate(self, record, fate):
        until(
            lambda: self.troupe.show(record["id"])["changes"]["fate"] == fate,
            f"the pull request to count as {fate}",
        )
