schema_version: 1
id: every-key
title: Every key of a manifest
kind: shell
command: {executable: pi, args: [--level, 3], model_args: ["{agent_model}"]}
working_directory: "{project_root}"
environment: {inherit: false, variables: {MODE: strict}}
io: {stdin: none, stdout: out.txt, stderr: err.txt}
heartbeat: {mode: file, path: pulse.json, optional: false}
limits: {timeout_seconds: 45, silence_seconds: 30, max_retries: 2, max_output_bytes: 8192}
security:
  allow_shell: false
  allow_network: true
  network_reason: It calls its provider.
  require_explicit_executable: false
behavior:
  do_not_start_process: false
  create_worker_prompt: true
  create_capsule: true
  detached: false
agent: {protocol: pi}
capabilities: [commands]
