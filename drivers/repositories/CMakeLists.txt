add_library(troupe_repositories STATIC
  check_out.cpp
  commit_message.cpp
  git.cpp
  note.cpp
  propose.cpp
  push.cpp
  remote.cpp
  snapshot.cpp
  steering.cpp
  trees.cpp)
target_link_libraries(troupe_repositories
  PUBLIC troupe_messages
  PRIVATE troupe_closing_phrases troupe_workspace Boost::headers fmt::fmt)
