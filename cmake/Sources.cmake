# Adds the .cpp files in these folders and below them to a target, except those that match EXCEPT or
# that it has already. A unity build compiles the files of one call as one unit, since most of a
# file's time goes to templates that its neighbours use too. So a name must be unique among them.
function(troupe_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "EXCEPT" "")
  list(TRANSFORM given_UNPARSED_ARGUMENTS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${patterns})
  if(given_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "${given_EXCEPT}")
  endif()
  get_target_property(known ${target} SOURCES)
  list(REMOVE_ITEM sources ${known})
  target_sources(${target} PRIVATE ${sources})
  list(GET given_UNPARSED_ARGUMENTS 0 first)
  string(MAKE_C_IDENTIFIER "with/${first}" unit)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unit})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TROUPE_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()
