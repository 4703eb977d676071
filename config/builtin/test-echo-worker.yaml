schema_version: 1
id: test-echo-worker
title: A smoke test that only writes a report
kind: shell
command:
  executable: troupe-test-worker
  args: [echo, --report, "{expected_report_path}"]
  model_args: []
limits:
  timeout_seconds: 30
