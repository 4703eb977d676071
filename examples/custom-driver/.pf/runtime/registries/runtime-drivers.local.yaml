schema_version: 1
runtime_drivers:
  - {id: search, path: ../../../drivers/search.yaml}
