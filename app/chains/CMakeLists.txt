target_sources(troupe PRIVATE
  decision_commands.cpp
  dispatch_command.cpp
  graph.cpp
  graph_command.cpp
  ledger_file.cpp
  local_changes.cpp
  loop_commands.cpp
  mcp_server.cpp
  mcp_tools.cpp
  words.cpp)
set_source_files_properties(mcp_server.cpp TARGET_DIRECTORY troupe PROPERTIES
  COMPILE_DEFINITIONS "TROUPE_VERSION=\"${PROJECT_VERSION}\"")
