# Builds and installs a program in the same folder, since Troupe finds its helpers from its own path.
function(troupe_program name folder)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  install(TARGETS ${name} RUNTIME DESTINATION ${folder})
endfunction()

set(troupe_static_linking -static)
