#!/bin/sh
# Stands in for an agent. Troupe starts it in the run's folder, with the prompt's path first.
set -eu

echo "I was asked:"
cat "$1"

review() {
  if grep -q '^+.*plastic' "$(jq -r .diffPath "$TROUPE_EVENT_PATH")"; then
    echo '{"blockers": ["The ledger has rejected plastic."]}'
  else
    echo '{"blockers": []}'
  fi
}

plan() {
  echo '- Build a plastic shed.' >notes/shed.md
  echo '{"flow": "list-todos", "task": "Look in notes/."}' >"$TROUPE_OUTBOX/request-1.json"
  echo '{"kind": "major-change", "summary": "A shed"}' >"$TROUPE_OUTBOX/event-1.json"
}

case $(jq -r '.role // .source' "$TROUPE_EVENT_PATH") in
  manual) plan ;;
  pass) review ;;
  repair) sed -i s/plastic/wooden/ notes/shed.md ;;
  *) grep -rn TODO notes ;;
esac >"$TROUPE_REPORT_PATH"
