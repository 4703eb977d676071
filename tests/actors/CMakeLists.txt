troupe_test(actor_tests
  SOURCES
    budget_test.cpp
    cron_trigger_test.cpp
    exec_test.cpp
    family_test.cpp
    node_fixture.cpp
    notifier_test.cpp
    publisher_test.cpp
    supervisor_test.cpp
    worker_test.cpp
  LIBRARIES troupe_actors)
