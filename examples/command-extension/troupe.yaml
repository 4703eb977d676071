# Every Monday, pi runs a slash command from .pi/extensions. It calls no model, so it needs no key.
triggers:
  - on: {type: cron, id: todos, pattern: "0 8 * * mon"}
    run: {driver: pi, folder: ., command: todos notes}
