troupe_test(forge_tests
  SOURCES
    field_test.cpp
    forgejo_test.cpp
    github_test.cpp
    rest_test.cpp
  LIBRARIES troupe_forges nlohmann_json::nlohmann_json)

add_subdirectory(azure)
add_subdirectory(gitlab)
