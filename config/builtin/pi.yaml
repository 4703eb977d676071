schema_version: 1
id: pi
title: The pi coding agent
kind: shell
command:
  executable: pi
  args: [--offline, --mode, rpc, --no-session, --no-extensions, --no-approve]
agent:
  protocol: pi
capabilities: [commands]
limits:
  max_retries: 1
security:
  allow_network: true
  network_reason: pi calls its model provider.
