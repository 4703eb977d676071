# The label `agent:fix` on an issue opens a pull request. A comment with `@troupe` adds to it.
listen: 127.0.0.1:8740  # For a forge on another machine, put a proxy with TLS before this.

forges:
  forgejo:  # Gitea too.
    url: http://localhost:3000
    token: {env: FORGE_TOKEN}
    secret: {env: HOOK_SECRET}

defaults:
  driver: claude-code
  model: anthropic/claude-sonnet-5
  maxCostUsd: 2
  skillsDir: flows  # So the repositories need no flow of their own.

budgets:
  daily: {usd: 10}

triggers:
  - on: {type: label, id: labelled, any: ["agent:fix"]}
    run: {kind: forgejo, flow: fix}
  - on: {type: comment, id: asked, phrase: "@troupe"}
    run: {kind: forgejo, flow: fix, resume: true}
