target_sources(forge_tests PRIVATE)
