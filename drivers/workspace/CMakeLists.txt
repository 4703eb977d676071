add_library(troupe_workspace STATIC
  archive.cpp
  by_products.cpp
  commits.cpp
  contents.cpp
  create_layer.cpp
  diff.cpp
  differences.cpp
  discards.cpp
  findings.cpp
  git.cpp
  git_config.cpp
  git_queries.cpp
  git_view.cpp
  guards.cpp
  imports.cpp
  in_place.cpp
  inheritance.cpp
  place.cpp
  records.cpp
  selection.cpp
  settle_layer.cpp
  survey.cpp
  transfer.cpp
  tree.cpp
  view.cpp)
target_link_libraries(troupe_workspace
  PUBLIC troupe_posix
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
