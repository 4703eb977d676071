set(CURSES_NEED_NCURSES ON)
set(CURSES_NEED_WIDE ON)
find_package(Curses REQUIRED)

compile_in(completion_scripts.inc cli/usage/scripts in bash fish zsh)
compile_in(man_page.inc cli/usage in troupe.1)

# ccache does not see the files that the assembler takes in, so it must not be used here.
set(page index.html app.js app.css icon.svg)
list(TRANSFORM page PREPEND "${PROJECT_BINARY_DIR}/web/")
add_library(troupe_page STATIC page_files.cpp)
add_dependencies(troupe_page troupe_web)
set_source_files_properties(page_files.cpp PROPERTIES OBJECT_DEPENDS "${page}")
set_target_properties(troupe_page PROPERTIES CXX_COMPILER_LAUNCHER "")
target_compile_definitions(troupe_page PRIVATE "TROUPE_PAGE_FOLDER=\"${PROJECT_BINARY_DIR}/web\"")

add_library(troupe_app STATIC)
troupe_sources(troupe_app node)
troupe_sources(troupe_app api mcp setup)
troupe_sources(troupe_app cli)
troupe_sources(troupe_app console text)
target_compile_definitions(troupe_app PRIVATE "TROUPE_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(troupe_app
  PUBLIC troupe_actors
  PRIVATE troupe_page CLI11::CLI11 prometheus-cpp::core ${CURSES_LIBRARIES})

add_executable(troupe main.cpp)
target_link_libraries(troupe PRIVATE troupe_app)
troupe_program(troupe bin)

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

add_custom_target(troupe_programs
  DEPENDS troupe troupe-enter troupe-gateway troupe-keeper troupe-runner troupe-test-worker)
add_dependencies(troupe_programs troupe_usage)
