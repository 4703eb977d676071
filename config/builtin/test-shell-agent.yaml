# The first word of the task picks the mode: success (the default), env-dump, sleep SECONDS or fail.
# A copy of this manifest can fix one with `--mode MODE`.
schema_version: 1
id: test-shell-agent
title: A stand-in agent that prints, beats, reports and leaves a marker
kind: shell
command:
  executable: troupe-test-worker
  args:
    - agent
    - --prompt
    - "{worker_prompt_path}"
    - --report
    - "{expected_report_path}"
    - --heartbeat
    - "{heartbeat_path}"
environment:
  inherit: false
heartbeat:
  mode: file
  optional: false
limits:
  timeout_seconds: 300
