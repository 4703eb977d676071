# One of two nodes on this machine. On a machine of its own, give `listen` that machine's address.
state: ~/.local/state/troupe/node-a
triggers: triggers.json
cluster:
  database: {env: TROUPE_DATABASE}
  name: node-a
  listen: 127.0.0.1:8741
  tls: {ca: certs/ca.pem, cert: certs/node-a.pem, key: certs/node-a.key}
