# Turns files into pairs of an id and a raw string literal, for a source file to include.
function(compile_in output folder extension)
  set(pairs "")
  foreach(id IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/${id}.${extension}")
    file(READ "${folder}/${id}.${extension}" text)
    string(APPEND pairs "{\"${id}\", R\"file(${text})file\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT "${generated}/${output}" CONTENT "@pairs@" @ONLY)
endfunction()

compile_in(builtin_manifests.inc builtin yaml
  generic-shell manual test-echo-worker test-shell-agent ${troupe_agents})
compile_in(builtin_prompts.inc builtin/prompts md code-quality qa review security ux)

# Each kind is a NAME.cpp in triggers/, which defines `triggers::NAME`.
set(trigger_kinds label comment pull_request issue ci conflict)
write_macro_list(trigger_kinds.inc KIND ${trigger_kinds})

add_library(troupe_config STATIC)
troupe_sources(troupe_config .)
foreach(name IN LISTS troupe_forge_kinds)
  target_sources(troupe_config PRIVATE "${PROJECT_SOURCE_DIR}/drivers/forges/${name}/terms.cpp")
endforeach()
target_link_libraries(troupe_config
  PUBLIC troupe_messages cctz::cctz fmt::fmt
  PRIVATE Boost::headers nlohmann_json::nlohmann_json yaml-cpp)
