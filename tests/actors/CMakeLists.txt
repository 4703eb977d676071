troupe_test(actor_tests
  SOURCES cron_trigger_test.cpp node_fixture.cpp supervisor_test.cpp worker_test.cpp
  LIBRARIES troupe_actors)
