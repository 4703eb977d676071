target_sources(forge_tests PRIVATE gitlab_test.cpp)
