troupe_test(actor_tests FOLDERS . LIBRARIES troupe_actors)
