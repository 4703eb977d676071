# Every key of the config, and every form of each value.
state: state
concurrency: 2
sandbox: none
retention: 14d
timezone: Europe/Berlin
defaults: {kind: local, driver: pi, model: local/m1, maxCostUsd: 2.5, network: open}
providers:
  local:
    api: openai-chat
    url: http://127.0.0.1:8099/v1
    key: {file: local.key}
    headers: {X-Title: Troupe, api-key: {env: LOCAL_KEY}}
    models:
      m1: {input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75}
      m2:
        cost: {input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75}
        contextWindow: 32768
        maxOutputTokens: 4096
        reasoning: true
        input: [text, image]
        compat: {maxTokensField: max_tokens}
budgets:
  daily: {starts: 10, usd: 20}
  weekly: {starts: 50}
  monthly: {usd: 300}
forges:
  github:
    type: github
    url: http://127.0.0.1:3001
    app: {id: 12, key: {file: app.pem}}
    secret: {env: HOOK_SECRET}
    author: {name: Troupe, email: troupe@example.org}
    signoff: true
    signingKey: {file: signing-key}
    repos: [acme/api, "acme/web-*"]
    poll: 1m
    oauth: {id: abc, secret: {env: OAUTH_SECRET}}
  gitlab: &forge
    url: http://127.0.0.1:3002
    token: {env: TOKEN}
    secret: {env: HOOK_SECRET}
    author: {name: Troupe, email: troupe@example.org}
    signoff: false
    signingKey: {env: SIGNING_KEY}
  forgejo: *forge
  azure: *forge
listen: 127.0.0.1:8740
web: {url: "https://troupe.example.org", login: github, admins: [octocat]}
logFormat: json
notify: {url: {env: CHAT_URL}, on: [failed]}
exec: {policy: deny, allow: [git status], deny: [[git, push]]}
chain: {maxPerRun: 3, maxDepth: 2}
dispatch: {roots: [.], perHour: 5}
loop:
  continueOnError: false
  repairs: 1
  prompts:
    qa: {text: Try it., passes: 2, driver: codex, executable: codex, model: local/m1}
    ux: {file: every-key.yaml}
  rules:
    - {on: major-change, run: [review]}
    - {on: [ui-flow], run: [ux]}
cluster:
  database: {env: DATABASE}
  name: node-a
  labels: [gpu]
  listen: 127.0.0.1:8741
  advertise: localhost
  lease: 45s
  tls: {ca: ca.pem, cert: node-a.pem, key: node-a.key}
triggers:
  - on: {type: cron, id: nightly, pattern: "@daily", timezone: UTC, catchUp: false}
    run:
      kind: local
      folder: .
      flow: tidy
      task: Tidy up.
      executable: pi
      provider: local
      model: m1
      timeout: 20m
      silence: 90s
      when: test -e TODO
      attempts: 2
      retryDelay: 500ms
      retryLost: true
      providerWait: 5m
      maxTurns: 50
      maxTokens: 100000
      limits: {memory: 4GiB, disk: 500MB, processes: 100}
      env: {MODE: strict, LEVEL: 3, KEY: {env: KEY}, TOKEN: {command: [gh, auth, token]}}
      args: [--thinking, high]
      mcp:
        files: {command: npx, args: [files], env: {KEY: {env: KEY}}, startTimeout: 2m}
        tracker: {url: "https://tracker.example", headers: {Key: {env: KEY}}, startTimeout: 5s}
        unwanted: false
      skillsDir: skills
      extensions: [tools.js]
      packages: false
      network: [public, "*.example.com:8443", {host: packages.example.com, private: true}]
      mounts: [data, {path: cache, writable: true}]
      allowChanges: [.github]
      reveal: [.env.test]
      setup: {run: npm ci, key: [package-lock.json], network: public, env: {A: b}, maxAge: 1d, timeout: 5m}
      check: {run: auto, tests: "*.t", repairs: 2, timeout: 5m}
      loop: [major-change]
      image: localhost/job
      node: gpu
  - on: {type: label, id: labelled, repos: [team/*], any: [a], all: [b], none: [c], authors: writers, bots: [a], maxRounds: 3}
    run: {kind: azure, flow: fix, instructions: Be brief., resume: true, repository: app}
  - on: {type: comment, id: asked, repos: [team/*], phrase: "@troupe", authors: writers, bots: [a], drafts: false, maxRounds: 3}
    run: {kind: forgejo, command: review, publish: comment}
  - on:
      type: pull_request
      id: reviewed
      repos: [team/*]
      action: [review_submitted]
      reviewState: [approved]
      any: [a]
      all: [b]
      none: [c]
      authors: writers
      bots: [a]
      drafts: false
      maxRounds: 3
    run: {kind: github, flow: fix, status: review, actions: {labels: [a], issues: 1}, context: [issues]}
  - on: {type: issue, id: new, repos: [team/*], action: [opened], phrase: help, assignees: [a], authors: writers, bots: [a], maxRounds: 3}
    run: {kind: github, flow: fix}
  - on: {type: ci, id: red, repos: [team/*], of: pull-requests, bots: [a], drafts: false, maxRounds: 3}
    run: {kind: github, flow: fix}
  - on: {type: conflict, id: clash, repos: [team/*], drafts: false, maxRounds: 3}
    run: {kind: github, flow: fix}
  - on: {type: webhook, id: alerts, token: {env: KEY}, key: /alert/id}
    run: {kind: github, flow: fix, repository: team/app}
  # Each forge has its own words for actions.
  - {on: {type: pull_request, action: [open]}, run: {kind: gitlab, flow: fix}}
  - {on: {type: pull_request, action: [opened]}, run: {kind: forgejo, flow: fix}}
  - {on: {type: pull_request, action: [created]}, run: {kind: azure, flow: fix}}
  - on: {type: cron, id: upkeep, pattern: "@daily"}
    run: {kind: github, command: tidy, repository: [team/app, team/web-*], branch: dev, whileOpen: update, publish: changes}
