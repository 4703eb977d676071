find_package(rapidcheck REQUIRED CONFIG)

troupe_test(property_tests
  SOURCES
    budgets_test.cpp
    calendar.cpp
    cron_test.cpp
    gateway_limits_test.cpp
    main.cpp
    placeholders_test.cpp
    verdicts_test.cpp
    "${PROJECT_SOURCE_DIR}/drivers/agents/gateway/ledger.cpp"
  LIBRARIES troupe_gateway_rules troupe_rules rapidcheck)
