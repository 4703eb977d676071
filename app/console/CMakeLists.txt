set(CURSES_NEED_NCURSES ON)
set(CURSES_NEED_WIDE ON)
find_package(Curses REQUIRED)

# All of the console that needs neither a terminal nor a node.
add_library(troupe_console_core STATIC
  layout/answers.cpp
  layout/columns.cpp
  layout/header.cpp
  layout/help.cpp
  layout/screen.cpp
  layout/sheets.cpp
  layout/tables.cpp
  layout/transcript.cpp
  layout/wording.cpp
  model/commands.cpp
  model/completion.cpp
  model/conversation.cpp
  model/editor.cpp
  model/keys.cpp
  model/navigation.cpp
  model/news.cpp
  model/run_list.cpp
  model/text.cpp
  reading/activity.cpp
  reading/records.cpp)
target_link_libraries(troupe_console_core PUBLIC troupe_posix
  PRIVATE troupe_agent_protocols cctz::cctz fmt::fmt)

target_sources(troupe PRIVATE
  console_command.cpp
  history_file.cpp
  node_errands.cpp
  session.cpp
  shell_errands.cpp
  terminal.cpp
  watcher.cpp)
target_link_libraries(troupe PRIVATE troupe_console_core ${CURSES_LIBRARIES})
