# One of two nodes on this machine. On a machine of its own, give `listen` that machine's address.
state: ~/.local/state/troupe/node-b
triggers: triggers.json
cluster:
  database: {env: TROUPE_DATABASE}
  name: node-b
  labels: [big]
  listen: 127.0.0.1:8742
  tls: {ca: certs/ca.pem, cert: certs/node-b.pem, key: certs/node-b.key}
