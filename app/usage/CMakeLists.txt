compile_in(completion_scripts.inc scripts in bash fish zsh)
compile_in(man_page.inc . in troupe.1)

target_sources(troupe PRIVATE completion.cpp man_page.cpp usage_commands.cpp)
set_source_files_properties(man_page.cpp usage_commands.cpp TARGET_DIRECTORY troupe PROPERTIES
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}"
  COMPILE_DEFINITIONS "TROUPE_VERSION=\"${PROJECT_VERSION}\"")

add_custom_target(troupe_usage ALL)

# Writes what `troupe ARGN` prints to a file under share/.
function(write_shared path)
  set(file "${PROJECT_BINARY_DIR}/share/${path}")
  cmake_path(GET file PARENT_PATH folder)
  add_custom_command(OUTPUT "${file}" DEPENDS troupe VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND troupe ${ARGN} > "${file}")
  target_sources(troupe_usage PRIVATE "${file}")
endfunction()

write_shared(man/man1/troupe.1 man-page)
write_shared(bash-completion/completions/troupe completion bash)
write_shared(fish/vendor_completions.d/troupe.fish completion fish)
write_shared(zsh/vendor-completions/_troupe completion zsh)
