# Commit messages and the publisher's texts need these rules, but no HTTP client.
add_library(troupe_closing_phrases STATIC closing_phrases.cpp)
target_link_libraries(troupe_closing_phrases PUBLIC troupe_config)

add_library(troupe_forges STATIC
  accounts.cpp
  considerate.cpp
  field.cpp
  forges.cpp
  git_url.cpp
  proof.cpp
  rest.cpp
  submodules.cpp)
target_link_libraries(troupe_forges
  PUBLIC troupe_config
  PRIVATE troupe_secrets troupe_web Boost::headers fmt::fmt nlohmann_json::nlohmann_json
    OpenSSL::Crypto)
set_source_files_properties(forges.cpp
  PROPERTIES INCLUDE_DIRECTORIES "${PROJECT_BINARY_DIR}/messages")  # For builtin_forges.inc.

foreach(name IN LISTS troupe_forge_kinds)
  string(MAKE_C_IDENTIFIER "${name}" folder)
  add_subdirectory(${folder})
  target_sources(troupe_config PRIVATE ${folder}/terms.cpp)
endforeach()
