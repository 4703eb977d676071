add_library(troupe_actors STATIC)
troupe_sources(troupe_actors checkout runs runtime worker/launch worker/project)
troupe_sources(troupe_actors store dispatcher supervisor)
troupe_sources(troupe_actors publisher triggers watcher poller notifier cluster)
troupe_sources(troupe_actors .)
target_link_libraries(troupe_actors
  PUBLIC troupe_drivers CAF::core
  PRIVATE CAF::io CAF::openssl cmark-gfm::cmark-gfm)
