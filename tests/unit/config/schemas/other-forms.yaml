# What cannot stand beside the keys of every-key.yaml.
forges:
  github: {token: {env: TOKEN}, secret: {env: HOOK_SECRET}}
  work: {type: gitlab, token: {env: TOKEN}}
providers:
  openai: {models: {unpriced: {}}}
triggers: triggers.json
