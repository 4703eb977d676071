target_sources(troupe PRIVATE
  exec_client.cpp
  exec_commands.cpp
  exec_json.cpp)
