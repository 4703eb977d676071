# The static helper programs link these two libraries, so neither may need a shared one. They are
# no unity builds, so that each program gets only the files that it uses.
add_library(troupe_system STATIC)
troupe_sources(troupe_system actions keeper posix secrets state)
set_target_properties(troupe_system PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(troupe_system PUBLIC BOOST_PROCESS_USE_STD_FS)
target_link_libraries(troupe_system
  PUBLIC troupe_messages Boost::headers nlohmann_json::nlohmann_json Threads::Threads)

file(GLOB_RECURSE protocols CONFIGURE_DEPENDS agents/*_activity.cpp agents/*_conversation.cpp)
add_library(troupe_agent_protocols STATIC agents/conversation.cpp agents/protocols.cpp ${protocols})
target_link_libraries(troupe_agent_protocols PUBLIC troupe_messages nlohmann_json::nlohmann_json)

# The gateway links this library too.
add_library(troupe_curl STATIC http/curl_setup.cpp http/resolver.cpp)
target_link_libraries(troupe_curl PUBLIC troupe_system CURL::libcurl)

add_library(troupe_drivers STATIC log.cpp)
troupe_sources(troupe_drivers forges EXCEPT /terms.cpp)
troupe_sources(troupe_drivers git repositories workspace)
troupe_sources(troupe_drivers store housekeeping)
troupe_sources(troupe_drivers http cluster EXCEPT "/(curl_setup|resolver).cpp")
troupe_sources(troupe_drivers agents attempts sandbox
  EXCEPT "(_activity|conversation|/protocols).cpp")
target_link_libraries(troupe_drivers
  PUBLIC troupe_agent_protocols troupe_config troupe_curl troupe_system spdlog::spdlog
  PRIVATE OpenSSL::SSL PostgreSQL::PostgreSQL SQLite::SQLite3)
