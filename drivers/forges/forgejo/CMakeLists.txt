target_sources(troupe_forges PRIVATE)
