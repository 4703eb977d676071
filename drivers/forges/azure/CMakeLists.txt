target_sources(troupe_forges PRIVATE
  api.cpp
  completion.cpp
  driver.cpp
  events.cpp
  graph.cpp
  html.cpp
  organisation.cpp
  text.cpp)
