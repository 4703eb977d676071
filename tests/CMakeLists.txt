find_package(GTest REQUIRED)
include(GoogleTest)

# Builds the tests in these folders as one program. It lies beside libexec, where the tests find the
# real helpers as a node does.
function(troupe_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "FOLDERS;LIBRARIES")
  add_executable(${name})
  troupe_sources(${name} ${test_FOLDERS})
  set_target_properties(${name} PROPERTIES
    UNITY_BUILD OFF RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Optimising test bodies costs minutes of build time and checks nothing more.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
endfunction()

add_subdirectory(bench)
add_subdirectory(unit)
add_subdirectory(integration)
add_subdirectory(actors)
add_subdirectory(fuzz)
