troupe_test(config_tests
  SOURCES
    chains_test.cpp
    config_test.cpp
    cron_test.cpp
    decisions_test.cpp
    document_test.cpp
    driver_test.cpp
    run_test.cpp
    spending_test.cpp
    trigger_test.cpp
  LIBRARIES troupe_rules)
