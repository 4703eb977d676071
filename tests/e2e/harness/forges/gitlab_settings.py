"""The simulated GitLab's settings of a project, which can be in a run's way."""

from harness.forges.gitlab_records import DEVELOPER, MAINTAINER, NOT_FOUND, TROUPE, paged
from harness.forges.server import Response

FORBIDDEN = Response(403, {"message": "403 Forbidden"})
PRE_RECEIVE = """#!/bin/sh
while read -r old new ref; do
    case "${{ref#refs/heads/}}" in {patterns})
        echo 'GitLab: You are not allowed to push code to protected branches on this project.'
        exit 1
    esac
done
"""


class Settings:
    """This is a part of GitLab. Push rules are only listed, and refuse no push."""

    push_rules = None
    has_push_rules = True  # The free edition lacks them.
    switched_off = ()  # This may hold `issues` and `merge_requests`.
    hook_status = "executable"

    # What people do

    def rename(self, name):
        self.old_names = [*self.old_names, self.repository]
        self.repository = f"{self.owner}/{name}"

    def promote_troupe(self):
        self.users[TROUPE].membership["access_level"] = MAINTAINER

    def protect_branches(self, prefix, **who_may_push):
        """Without `who_may_push`, nobody may."""
        entry = {"access_level": MAINTAINER if who_may_push else 0} | who_may_push
        entry = {"user_id": None, "group_id": None, "deploy_key_id": None} | entry
        self.protections.append({"name": f"{prefix}*", "push_access_levels": [entry]})
        hook = self.git.folder / "hooks" / "pre-receive"
        hook.parent.mkdir(exist_ok=True)
        hook.unlink(missing_ok=True)
        rules = {it["name"]: False for it in self.protections}
        rules |= {it["name"]: True for it in self.protections if self._lets_troupe_push(it)}
        if closed := [name for name, is_open in rules.items() if not is_open]:
            hook.write_text(PRE_RECEIVE.format(patterns="|".join(closed)))
            hook.chmod(0o755)

    def switch_webhook_off(self, status="temporarily_disabled"):
        """Troupe becomes a Maintainer too, since nobody else can see that."""
        self.promote_troupe()
        self.hook_status = status

    # What Troupe meets

    def _troupes_role(self):
        return self.users[TROUPE].membership["access_level"]

    def _lets_troupe_push(self, rule):
        (entry,) = rule["push_access_levels"]
        if entry["user_id"] or entry["group_id"]:
            return entry["user_id"] == self.users[TROUPE].id
        return DEVELOPER <= entry["access_level"] <= self._troupes_role()

    def _answer_settings(self, request, name):
        if name == "protected_branches":
            return paged(request, self.protections, sort="asc")
        if name == "push_rule" and not self.has_push_rules:
            return NOT_FOUND
        if self._troupes_role() < MAINTAINER:
            return FORBIDDEN
        if name == "push_rule":
            return Response(200, self.push_rules)
        until = self._now(self.now() + 60) if self.hook_status == "temporarily_disabled" else None
        hook = {"url": self.webhook_url, "alert_status": self.hook_status, "disabled_until": until}
        return paged(request, [hook] if self.webhook_url else [])
