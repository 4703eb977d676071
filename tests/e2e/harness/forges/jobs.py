"""Shell jobs in the sandbox that a comment on a real Gitea starts."""

from harness.case import Sandboxed
from harness.forges.case import Forges
from harness.forges.server import Response
from harness.model import ModelTest

WORK = 'note start; await done; echo "$PF_TASK_ID" >>shed'


class ForgeJobs(Forges, Sandboxed, ModelTest):
    def forbid(self, is_forbidden):
        """Until the function that this returns is called, such requests get 403."""
        answer = self.forge.answer
        self.forge.answer = lambda call: Response(403) if is_forbidden(call) else answer(call)
        return lambda: setattr(self.forge, "answer", answer)

    def assert_published_once(self, issue, attempts=1):
        (record,) = self.await_runs()
        self.assert_ended(record, "completed", "exit", attempts=attempts)
        self.assertEqual(self.board.runs("start"), [record["id"]])
        (pull,) = self.forge.pulls()
        self.assertEqual(self.forge.git.files(pull.branch)["shed"], record["id"])
        (comment,) = self.status_comments(issue)
        self.assertIn("**Done.**", comment)
        return record
