# Codex writes and Claude Code reviews. Changes reach this folder only once both prompts have passed.
defaults:
  driver: codex
  model: openai/gpt-6-sol
  maxCostUsd: 5  # For the run with its reviews and its repair.
  loop: [change]  # Reviewed whether or not the agent asks for it.

loop:
  continueOnError: false
  repairs: 1
  rules:
    - {on: change, run: [review, house-rules]}
  prompts:
    review: {passes: 1, driver: claude-code, model: anthropic/claude-sonnet-5}
    house-rules: {file: prompts/house-rules.md, driver: claude-code, model: anthropic/claude-sonnet-5}
