add_library(troupe_forges STATIC
  considerate.cpp
  field.cpp
  forges.cpp
  proof.cpp
  rest.cpp)
target_link_libraries(troupe_forges
  PUBLIC troupe_config
  PRIVATE troupe_secrets troupe_web fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto)

add_subdirectory(azure)
add_subdirectory(forgejo)
add_subdirectory(github)
add_subdirectory(gitlab)
