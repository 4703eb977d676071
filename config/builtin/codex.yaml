schema_version: 1
id: codex
title: OpenAI's Codex
kind: shell
command:
  executable: codex
  # Troupe's sandbox takes the place of Codex's own.
  args: [exec, --json, --skip-git-repo-check, --sandbox, danger-full-access]
agent:
  protocol: codex
limits:
  max_retries: 1
security:
  allow_network: true
  network_reason: Codex calls its model provider.
