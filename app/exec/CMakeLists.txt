target_sources(troupe PRIVATE
  exec_client.cpp
  exec_commands.cpp
  exec_json.cpp)
target_link_libraries(troupe PRIVATE Boost::headers)
