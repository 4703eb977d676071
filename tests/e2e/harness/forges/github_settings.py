"""What a repository's administrator sets: rulesets and the webhook. Also who may push what."""

from dataclasses import dataclass

from harness.forges.git import Push
from harness.forges.github_records import NOT_FOUND
from harness.forges.server import Response
from harness.repository import git

WORKFLOW_TIMEOUT = (
    "Unable to determine if workflow can be created or updated due to timeout; "
    "`workflows` scope may be required."
)


@dataclass
class Ruleset:
    """Of its rules, only `creation` is applied to a push. The others are only listed."""

    id: int
    prefix: str
    rules: list
    bypass: str  # This is None where GitHub does not show the ruleset.


class Settings:
    """A part of the class GitHub."""

    may_push_workflows = True
    is_hook_active = True
    last_hook_status = None

    # What people do

    def add_ruleset(self, prefix, *rules, bypass="never"):
        self.rulesets.append(Ruleset(next(self._ids), prefix, list(rules), bypass))

    def protect_branches(self, prefix):
        self.add_ruleset(prefix, {"type": "creation"})

    def switch_webhook_off(self):
        """Troupe's account becomes an administrator too, since nobody else can see a webhook."""
        self.is_hook_active, self.roles[self.bot] = False, "admin"

    def deliver(self, delivery):
        if not self.is_hook_active:
            return None
        self.last_hook_status = (status := super().deliver(delivery)) or 502
        return status

    # What Troupe meets

    def _answer_settings(self, request, path):
        """Returns None for a call that is about something else."""
        match request.method, *path:
            case "GET", "rules", "branches", branch:
                return self._paged(request, self._rules_for(branch, self.rulesets))
            case "GET", "rulesets", number:
                [found] = [it for it in self.rulesets if it.id == int(number)]
                shown = {"id": found.id, "current_user_can_bypass": found.bypass}
                return Response(200, shown) if found.bypass else NOT_FOUND
            case "GET", "hooks":
                is_admin = self.roles[self.bot] == "admin"
                hooks = [self._as_hook()] if self.webhook_url else []
                return self._paged(request, hooks) if is_admin else NOT_FOUND
        return None

    @staticmethod
    def _rules_for(branch, rulesets):
        applying = [it for it in rulesets if branch.startswith(it.prefix)]
        return [rule | {"ruleset_id": it.id} for it in applying for rule in it.rules]

    def _as_hook(self):
        code = self.last_hook_status
        last = {"code": code, "message": code and ("OK" if code < 300 else "Invalid HTTP Response")}
        return {
            "active": self.is_hook_active,
            "config": {"url": self.webhook_url},
            "last_response": last,
        }

    def _refuse_push(self, request):
        """Returns None if git may answer the request."""
        if "receive-pack" in request.path + request.query_text and self._refusal("contents"):
            return Response(403, b"Write access to repository not granted.")
        if not (push := Push.of(request)):
            return None
        if self.strikes("commit_refs", 0.15):
            return push.refusal("failure", "fatal error in commit_refs")
        if self.strikes("workflow timeout", 0.15):
            return push.refusal(WORKFLOW_TIMEOUT)
        branch = push.ref.removeprefix("refs/heads/")
        binding = [it for it in self.rulesets if it.bypass != "always"]
        forbids = any(it["type"] == "creation" for it in self._rules_for(branch, binding))
        if forbids and branch not in self.git.branches():
            return push.refusal("push declined due to repository rule violations")
        if not self.may_push_workflows and (path := self._new_workflow(push)):
            return push.refusal(
                f"refusing to allow a GitHub App to create or update workflow `{path}` "
                "without `workflows` permission"
            )
        return None

    def _new_workflow(self, push):
        """Returns a workflow of the push that no branch has with the same path and content."""

        def workflows(commit):
            listed = git(self.git.folder, "ls-tree", "-r", commit, ".github/workflows/")
            return set(listed.splitlines())

        self.git.unpack(push)
        new = workflows(push.commit).difference(*map(workflows, self.git.branches().values()))
        return min(new).partition("\t")[2] if new else None
