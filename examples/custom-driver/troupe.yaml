# Any program can be a worker. This driver is listed in .pf/runtime/registries, and needs no key.
defaults:
  driver: search
