schema_version: 1
id: claude-code
title: Anthropic's Claude Code
kind: shell
command:
  executable: claude
  args:
    - --print
    - --verbose
    - --input-format=stream-json
    - --output-format=stream-json
    - --permission-mode=bypassPermissions
    - --strict-mcp-config
environment:
  variables:
    # The gateway lets through the run's model alone, so sub-agents and chores use that too.
    ANTHROPIC_DEFAULT_FABLE_MODEL: "{agent_model}"
    ANTHROPIC_DEFAULT_HAIKU_MODEL: "{agent_model}"
    ANTHROPIC_DEFAULT_OPUS_MODEL: "{agent_model}"
    ANTHROPIC_DEFAULT_SONNET_MODEL: "{agent_model}"
    CLAUDE_CODE_SUBAGENT_MODEL: "{agent_model}"
    CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP: "1"
    # A project's settings cannot name another provider.
    CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1"
    # The gateway may hold a call for long while it waits out a 429. `silence` is the limit on that.
    API_TIMEOUT_MS: "2147483647"
    API_FORCE_IDLE_TIMEOUT: "0"
    CLAUDE_ENABLE_BYTE_WATCHDOG: "0"
    CLAUDE_ENABLE_STREAM_WATCHDOG: "0"
    CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: "1"
    CLAUDE_CODE_MAX_RETRIES: "5"
    # These call home, escape metering, or go on after the answer.
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
    CLAUDE_CODE_DISABLE_ADVISOR_TOOL: "1"
    CLAUDE_CODE_DISABLE_FAST_MODE: "1"
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1"
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1"
    CLAUDE_CODE_DISABLE_CRON: "1"
agent:
  protocol: claude-code
limits:
  max_retries: 1
security:
  allow_network: true
  network_reason: Claude Code calls its model provider.
