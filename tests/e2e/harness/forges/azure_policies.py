"""The policies of a repository on Azure DevOps that refuse pushes."""

from harness.forges.azure_organisation import Organisation, listing

HOOK = """#!/bin/sh
while read -r old new ref; do
{checks}
done
"""
BRANCH_CHECK = "case $ref in {start}*) echo 'TF402455: Use a pull request.' >&2; exit 1; esac"
AUTHOR_CHECK = """case $(git log -1 --format=%ae "$new") in {patterns}) ;;
    *) echo 'VS403702: A policy refuses the author.' >&2; exit 1; esac"""


class Policies(Organisation):
    def __init__(self, folder):
        super().__init__(folder)
        self.policies = []
        self._checks = []

    def protect_branches(self, prefix, required=True):
        start = f"refs/heads/{prefix}"
        scope = {"refName": start, "matchKind": "Prefix", "repositoryId": self.repository_guid}
        self._add_policy("Minimum number of reviewers", {"scope": [scope]}, required)
        if required:
            self._refuse(BRANCH_CHECK.format(start=start))

    def admit_authors(self, *patterns):
        """The project sets this for all of its repositories."""
        settings = {"authorEmailPatterns": patterns, "scope": [{"repositoryId": None}]}
        self._add_policy("Commit author email validation", settings, True)
        self._refuse(AUTHOR_CHECK.format(patterns="|".join(patterns)))

    def _add_policy(self, name, settings, required):
        state = {"isEnabled": True, "isBlocking": required, "isDeleted": False}
        policy = {"id": next(self._ids), "type": {"displayName": name}, "settings": settings}
        self.policies.append(policy | state)

    def _refuse(self, check):
        self._checks.append(check)
        hook = self.git.folder / "hooks" / "pre-receive"
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(HOOK.format(checks="\n".join(self._checks)))
        hook.chmod(0o755)

    def _list_policies(self, query):
        def applies(scope):
            is_here = scope["repositoryId"] in (None, query["repositoryId"])
            return is_here and query.get("refName", "").startswith(scope.get("refName", ""))

        return listing([it for it in self.policies if any(map(applies, it["settings"]["scope"]))])
