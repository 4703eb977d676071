# Every night, Claude Code makes a few small clean-ups in this folder.
defaults:
  driver: claude-code
  model: anthropic/claude-sonnet-5
  maxCostUsd: 2

budgets:
  monthly: {usd: 30}

triggers:
  - on: {type: cron, id: nightly, pattern: "0 3 * * *"}
    run: {folder: ., flow: tidy, task: Remove unused imports and dead code.}
