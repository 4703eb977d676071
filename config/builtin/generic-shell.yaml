# Starts the run's `executable` directly, never through a shell.
schema_version: 1
id: generic-shell
title: Any executable, given the prompt and the capsule
kind: shell
command:
  executable: "{executable}"
  args: ["{worker_prompt_path}", "{capsule_path}"]
limits:
  timeout_seconds: 3600
security:
  require_explicit_executable: true
