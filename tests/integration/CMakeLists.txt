troupe_test(forge_tests FOLDERS forges LIBRARIES troupe_drivers)
troupe_test(store_tests FOLDERS store LIBRARIES troupe_actors)

troupe_test(system_tests FOLDERS http launch posix runtime sandbox LIBRARIES troupe_actors)
add_dependencies(system_tests troupe-keeper)

troupe_test(workspace_tests FOLDERS repositories workspace LIBRARIES troupe_drivers)
target_compile_definitions(workspace_tests
  PRIVATE GIT_SERVER="${CMAKE_CURRENT_SOURCE_DIR}/repositories/git_server.py")
