troupe_test(forge_tests
  SOURCES
    accounts_test.cpp
    canned_forge.cpp
    field_test.cpp
    forgejo_test.cpp
    github_test.cpp
    rest_test.cpp
    submodules_test.cpp
  LIBRARIES troupe_forges nlohmann_json::nlohmann_json)

add_subdirectory(azure)
add_subdirectory(gitlab)
