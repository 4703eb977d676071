schema_version: 1
id: work
title: &title A worker
kind: shell
command:
  executable: "{project_root}/work"
  args: ["{run_id}", *title, 'a{3}']
  model_args:
    - --use
    - "{agent_model}"
environment: {inherit: false, variables: {LEVEL: 1}}
io: {stdin: none, stdout: "runs/{run_id}/out.txt"}
heartbeat: {mode: file, path: pulse.json, optional: false}
limits: {timeout_seconds: 45, max_retries: 2}
security: {allow_network: true, network_reason: It fetches.}
behavior: {detached: true}
