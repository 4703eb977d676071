schema_version: 1
id: search
title: Report the lines that hold the task's text
kind: shell
command:
  executable: drivers/search.sh
  args: ["{worker_prompt_path}", "{expected_report_path}"]
  model_args: []
limits:
  timeout_seconds: 60
  max_retries: 1
