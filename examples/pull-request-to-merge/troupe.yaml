# Troupe sees its own pull requests through to the merge, reviews other people's, and sorts new issues.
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
  skillsDir: flows

budgets:
  daily: {usd: 20}

triggers:
  - on: {type: label, id: labelled, any: ["agent:fix"]}
    run: {flow: fix}
  - on: {type: comment, id: asked, phrase: "@troupe"}
    run: {flow: fix}
  - on: {type: ci, id: red}
    run: {flow: fix}
  - on: {type: conflict, id: conflicts}
    run: {flow: fix}
  - on: {type: pull_request, id: review, action: [opened, synchronize, ready_for_review], drafts: false}
    run: {flow: review, publish: comment, status: troupe/review}
  - on: {type: issue, id: triage, action: [opened], authors: anyone}
    run: {flow: triage, publish: comment, maxCostUsd: 0.5, actions: {labels: ["kind:*"]}, context: [issues]}
