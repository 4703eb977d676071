add_library(troupe_repositories STATIC
  check_out.cpp
  commit_message.cpp
  commit_writer.cpp
  final_tree.cpp
  history.cpp
  hosted_git.cpp
  lfs_files.cpp
  mirror.cpp
  note.cpp
  propose.cpp
  push.cpp
  remote.cpp
  steering.cpp
  tree_policy.cpp
  trees.cpp
  unsandboxed_work.cpp
  work_tree.cpp)
target_link_libraries(troupe_repositories
  PUBLIC troupe_messages
  PRIVATE troupe_closing_phrases troupe_workspace Boost::headers OpenSSL::Crypto nlohmann_json::nlohmann_json)
