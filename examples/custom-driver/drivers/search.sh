#!/bin/sh
# usage: search.sh PROMPT REPORT
# Starts in the workspace. Exit status 0 completes the run, 2 fails it, and any other is tried again.
grep -rnIF --exclude-dir=.git -f "$1" . >"$2"
case $? in
  0) ;;
  1) echo "No line holds it." >"$2" ;;
  *) exit 1 ;;
esac
