target_sources(forge_tests PRIVATE azure_test.cpp text_test.cpp)
