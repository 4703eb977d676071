find_package(rapidcheck REQUIRED CONFIG)

troupe_test(rule_tests FOLDERS actors LIBRARIES troupe_actors cmark-gfm::cmark-gfm)
troupe_test(app_tests FOLDERS app LIBRARIES troupe_app)
troupe_test(config_tests FOLDERS config LIBRARIES troupe_actors)
troupe_test(driver_tests FOLDERS drivers LIBRARIES troupe_drivers)
troupe_test(helper_tests FOLDERS helpers LIBRARIES troupe_gateway troupe_keeper)
troupe_test(property_tests FOLDERS properties LIBRARIES troupe_actors troupe_gateway rapidcheck)

# Debian's Python has Debian's modules, whichever Python is first on PATH.
add_test(NAME schemas COMMAND /usr/bin/python3
  "${CMAKE_CURRENT_SOURCE_DIR}/config/schemas/schema_test.py" $<TARGET_FILE:troupe>)
set_tests_properties(schemas PROPERTIES TIMEOUT 600)
