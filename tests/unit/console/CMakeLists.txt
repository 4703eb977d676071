troupe_test(console_tests
  SOURCES
    input_test.cpp
    text_test.cpp
    views_test.cpp
  LIBRARIES troupe_console_core)
