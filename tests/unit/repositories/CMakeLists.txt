troupe_test(repositories_tests
  SOURCES
    ../workspace/layer_fixture.cpp
    check_out_test.cpp
    commit_message_test.cpp
    forge_fixture.cpp
    publish_test.cpp
    steering_test.cpp
  LIBRARIES troupe_repositories troupe_workspace)
target_compile_definitions(repositories_tests
  PRIVATE GIT_SERVER="${CMAKE_CURRENT_SOURCE_DIR}/git_server.py")
