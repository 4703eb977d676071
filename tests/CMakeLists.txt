find_package(GTest REQUIRED)
include(GoogleTest)

function(troupe_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Optimising test bodies costs minutes of build time and checks nothing more.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
endfunction()

add_subdirectory(bench)
add_subdirectory(unit)
add_subdirectory(actors)
add_subdirectory(fuzz)
