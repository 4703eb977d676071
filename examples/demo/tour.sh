#!/usr/bin/env bash
# Runs a node on a copy of this folder, with the `troupe` on PATH, and leaves nothing behind.
set -euo pipefail

scratch=$(mktemp -d)
cp -R "$(dirname "$0")" "$scratch/demo"
mkdir "$scratch/elsewhere"
cd "$scratch/demo"
export TROUPE_CONFIG=$PWD/troupe.yaml XDG_STATE_HOME=$scratch/state
node=

explain() {
  printf '\n# %s\n' "$*"
}

show() {
  printf '$ %s\n' "$*"
  "$@"
}

# await FILTER ARGS...: prints the first answer of `troupe ARGS --json` that the jq filter lets by.
await() {
  local deadline=$((SECONDS + 60)) answer
  until answer=$(troupe "${@:2}" --json 2>/dev/null | jq -r "$1 // empty") && [[ $answer ]]; do
    if ((SECONDS > deadline)); then
      echo "Gave up waiting for $1 from troupe ${*:2}. The node said:" >&2
      cat "$scratch/node.log" >&2
      return 1
    fi
    sleep 0.2
  done
  echo "$answer"
}

start_node() {
  echo '$ troupe node &'
  # In a session of its own, so that Ctrl-C leaves it to clean_up.
  setsid troupe node >>"$scratch/node.log" 2>&1 &
  node=$!
  await .pid status >/dev/null
}

# Workers outlive their node by design, so they have to be ended first.
clean_up() {
  set +e
  local run
  troupe pause
  for run in $(troupe runs --state running --json | jq -r '.[].id'); do
    troupe cancel "$run"
    troupe wait "$run"
  done
  kill "$(troupe status --json | jq .pid)"
  wait
  rm -rf "$scratch"
} >/dev/null 2>&1
trap clean_up EXIT

sandbox_fault=$({ troupe doctor --json || true; } |
  jq -r '.checks[] | select(.check == "sandbox" and .status == "failed") | .message')
if [[ $sandbox_fault ]]; then
  explain "This machine forbids the sandbox: $sandbox_fault"
  explain "The demo's own workers are harmless, so they run with an explicit 'sandbox: none'."
  echo "sandbox: none" >>troupe.yaml
fi

explain "One cron rule gives a stand-in agent a task every five seconds."
show troupe triggers
start_node
scheduled=$(await '.[0].id' runs --state completed)
explain "The rule has fired."
show troupe show "$scheduled"

if [[ -z $sandbox_fault ]]; then
  explain "Jobs run in a sandbox. This one looks for a secret, and edits a note and the config."
  echo "not for jobs" >"$scratch/secret"
  nosy=$(troupe run --driver generic-shell --executable /bin/sh --detach --task "
    cat '$scratch/secret'
    echo '- Water the roses.' >>notes/garden.md
    echo 'sandbox: none' >>troupe.yaml")
  show troupe wait "$nosy"
  show troupe logs "$nosy" 2>&1
  explain "It found no secret, and its edit of the config was withheld. The rest can be undone."
  show troupe diff "$nosy"
  show troupe undo "$nosy"
fi

explain "This job plans a shed, asks for a follow-up, and declares a major change."
explain "The review finds a blocker. After a repair the chain passes, and the plan arrives."
show troupe run --driver generic-shell --executable ./agent.sh --task 'Plan a shed.' 2>&1
show cat notes/shed.md

explain "Now a slow run. The node dies in the middle of it."
echo "\$ troupe run ../elsewhere --driver test-shell-agent --task 'sleep 8' --detach"
slow=$(troupe run ../elsewhere --driver test-shell-agent --task 'sleep 8' --detach)
worker=$(await '.attempts[0].pid | select(. > 0)' show "$slow")
{ show kill -9 "$node" && wait "$node"; } 2>/dev/null || true
kill -0 "$worker"
explain "The node is gone, and its worker (pid $worker) carries on. A new node adopts it."
start_node
await '.timeline[] | select(.event == "adopted") | .at' show "$slow" >/dev/null
show troupe actors
show troupe wait "$slow"

explain "One attempt, started once and completed: nothing was lost, and nothing ran twice."
show troupe show "$slow"
show troupe runs
