#!/bin/sh
# Stands in for an agent. Troupe starts it in the run's folder, with the prompt's path first.
set -eu

echo "I was asked:"
cat "$1"
grep -rn TODO notes >"$TROUPE_REPORT_PATH"
