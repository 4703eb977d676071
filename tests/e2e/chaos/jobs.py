"""Writes the load's scripts, and the config with its rules."""

from chaos.evidence import (
    ATTEMPTS,
    DONE_LABEL,
    HOSTED_RULE,
    LEDGERS,
    LOCAL_RULE,
    PASSES,
    PERIOD,
    RETRYING_RULE,
    SLOTS,
    WRITE_FAILURE,
)
from harness.family import open_flow

# The helper never ends by itself, so after a kill it is for Troupe to end. The work comes first, so
# that a lost attempt leaves all that a completed one does. On a full disk the work fails.
SCRIPT = """set +e
note start "$PF_WORKER_ATTEMPT {kind}"
setsid sleep 3600 &
(set -e
{work}
)
worked=$?
sleep {seconds}
kill -9 $!
wait
code=$((worked ? {failure} : PF_WORKER_ATTEMPT == 1 ? {codes[0]} : {codes[1]}))
note end "$PF_WORKER_ATTEMPT $code"
exit $code"""

SIGN = f'mkdir -p tests; echo "$PF_TASK_ID-$PF_WORKER_ATTEMPT" | tee -a {" ".join(LEDGERS)}\n'
CALL = r"""answer=$(curl -sS -H "Authorization: Bearer $OPENAI_API_KEY" \
  -H 'Content-Type: application/json' "$OPENAI_BASE_URL/chat/completions" \
  -d '{"model": "m1", "stream": true, "messages": [{"role": "user",
       "content": "'"$PF_TASK_ID $PF_WORKER_ATTEMPT"'"}]}' 2>&1) || :
case $answer in *'[DONE]'*) state=whole ;; *) state=broken ;; esac
note answer "$PF_WORKER_ATTEMPT $state"
"""
ASK = """[ -e "$(dirname "$TROUPE_EVENT_PATH")/earlier-run.md" ] ||
  action '{"type": "question", "text": "Oak or pine?"}'
"""
ACT = f"""action '{{"type": "labels", "add": ["{DONE_LABEL}"]}}'
action '{{"type": "issue", "title": "issue of '"$PF_TASK_ID"'", "body": "More to do."}}'
"""
REVIEW = """action '{"type": "review", "summary": "review of '"$PF_TASK_ID"'",
  "comments": [{"path": "plan", "line": 1, "body": "remark of '"$PF_TASK_ID"'"}]}'
"""
# The check passes on the base and on a job's change, and fails with only the change's test file.
AGREE = f'test "$(cat {LEDGERS[0]})" = "$(cat {LEDGERS[1]})"'
# A layer that was taken from a build before its end would lack the second file.
INSTALL = "mkdir deps; echo {0} >deps/first; sleep 0.5; echo {0} >deps/last"
USE_LAYER = """[ "$(cat deps/first deps/last)" = "{0}
{0}" ] && state=whole || state=broken
note layer "$PF_WORKER_ATTEMPT $state"
"""


def script(kind, seconds, work=":", codes=(0, 0), failure=WRITE_FAILURE):
    return SCRIPT.format(kind=kind, seconds=seconds, work=work, codes=codes, failure=failure)


class Rules:
    """Configures all nodes alike. Their flows are in the first node's project."""

    def __init__(self, site, board, forge, provider, polled, hosted):
        self._site, self._board = site, board
        first = site.nodes[0]
        self.skills = str(first.folder("skills"))
        open_flow(first, "next", board.script(script("child", 0.3, SIGN)), under="skills")
        first.add_flow("tick", board.script(script("cron", 1)), under="skills")
        first.add_flow("prose", "Do the work.", under="skills")
        self._schedule = self._cron_rules(hosted)
        self._events = self._forge_rules()
        review = board.script(script("pass", 0.3, """report '{"blockers": []}'"""))
        polls = {"repos": [polled.repository], "poll": "1s"}
        for node in site.nodes:
            node.env |= forge.environment() | provider.environment()
            node.defaults |= {"attempts": ATTEMPTS, "retryDelay": "10ms"}
            node.settings |= {
                "concurrency": SLOTS,
                "forges": {"github": forge.settings() | polls},
                "providers": provider.settings(),
                "exec": {"policy": "allow"},
                "loop": {"prompts": {prompt: {"text": review} for prompt in PASSES}},
            }
            node.configure(triggers=self._events + self._schedule)

    def drop_the_schedule(self):
        for node in self._site.nodes:
            node.configure(triggers=self._events)
            status, answer = node.ask("POST", "/v1/reload")
            assert status == 200, f"the reload was refused: {answer}"

    def _on_forge(self, kind, work, **keys):
        """A job on a forge gets prose for a prompt, so its script is a program."""
        program = self._board.program(f"{kind}.sh", script(kind, 0.5, work))
        keys |= {"flow": "prose", "skillsDir": self.skills}
        return {"kind": "github", "driver": "generic-shell", "executable": str(program), **keys}

    def _cron_rules(self, hosted):
        keys = {"repository": f"{hosted.owner}/host*", "whileOpen": "update", "task": "Tidy up."}
        runs = {
            LOCAL_RULE: self._board.job("", flow="tick", skillsDir=self.skills),
            HOSTED_RULE: self._on_forge("upkeep", SIGN, **keys),
        }
        return [
            {"on": {"type": "cron", "id": rule, "pattern": f"*/{PERIOD} * * * * *"}, "run": run}
            for rule, run in runs.items()
        ]

    def _forge_rules(self):
        """A label starts the kind of load that has its name."""
        acting = {"actions": {"labels": [DONE_LABEL], "issues": 1}, "retryLost": True}
        labelled = {
            "fixing": self._on_forge("fixing", SIGN),
            RETRYING_RULE: self._on_forge("acting", SIGN + ACT, **acting),
            "asking": self._on_forge("asking", SIGN + ASK),
        }
        reviewing = {
            "on": {"type": "pull_request", "id": "reviewing", "action": ["opened"]},
            "run": self._on_forge("reviewing", REVIEW, publish="comment"),
        }
        return [reviewing] + [
            {"on": {"type": "label", "id": label, "any": [label]}, "run": run}
            for label, run in labelled.items()
        ]
