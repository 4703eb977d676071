# The built-in manifests become raw string literals, which registry.cpp includes.
set(manifests "")
foreach(id generic-shell manual pi test-echo-worker test-shell-agent)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "builtin/${id}.yaml")
  file(READ "builtin/${id}.yaml" text)
  string(APPEND manifests "{\"${id}\", R\"yaml(${text})yaml\"},\n")
endforeach()
file(CONFIGURE OUTPUT builtin_manifests.inc CONTENT "@manifests@" @ONLY)

add_library(troupe_config STATIC
  blocks/budgets.cpp
  blocks/forges.cpp
  blocks/providers.cpp
  blocks/rule_events.cpp
  blocks/rule_run.cpp
  blocks/run.cpp
  blocks/settings.cpp
  blocks/triggers.cpp
  blocks/unavailable.cpp
  document/document.cpp
  document/json.cpp
  document/report.cpp
  document/scalars.cpp
  document/text.cpp
  document/tree_builder.cpp
  document/value.cpp
  document/wording.cpp
  document/yaml.cpp
  config.cpp
  cron_pattern.cpp
  extensions.cpp
  flow.cpp
  loop.cpp
  manifest.cpp
  named_paths.cpp
  notices.cpp
  placeholders.cpp
  problem.cpp
  project.cpp
  registry.cpp
  run_request.cpp
  variables.cpp)
target_include_directories(troupe_config PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(troupe_config
  PUBLIC troupe_messages cctz::cctz
  PRIVATE Boost::headers nlohmann_json::nlohmann_json yaml-cpp)
