# yaml-language-server: $schema=/usr/share/troupe/schemas/troupe.schema.json
# The config of the service `troupe`. See /usr/share/doc/troupe/docs/install.md.
state: /var/lib/troupe/state
