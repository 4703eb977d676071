# Builds FOLDER/main.cpp as the program troupe-FOLDER.
function(troupe_helper folder)
  cmake_parse_arguments(PARSE_ARGV 1 helper "" "" "LIBRARIES;LINKING")
  string(REPLACE _ - program "troupe-${folder}")
  add_executable(${program} ${folder}/main.cpp)
  target_link_libraries(${program} PRIVATE troupe_system ${helper_LIBRARIES})
  target_link_options(${program} PRIVATE ${helper_LINKING} -Wl,--gc-sections)
  troupe_program(${program} libexec/troupe)
endfunction()

# Builds the other files of the folder as the library troupe_FOLDER, which tests can link.
function(troupe_helper_library folder)
  add_library(troupe_${folder} STATIC)
  troupe_sources(troupe_${folder} ${folder} EXCEPT /main.cpp)
  target_link_libraries(troupe_${folder} PUBLIC troupe_system ${ARGN})
endfunction()

troupe_helper_library(gateway troupe_curl)
troupe_helper_library(keeper)
troupe_helper_library(runner troupe_agent_protocols)

# A static program starts twenty times faster.
troupe_helper(enter LINKING ${troupe_static_linking})
troupe_helper(keeper LIBRARIES troupe_keeper LINKING ${troupe_static_linking})
troupe_helper(runner LIBRARIES troupe_runner LINKING ${troupe_static_linking})
troupe_helper(test_worker LINKING ${troupe_static_linking})

# Every attempt has a gateway, which maps only those parts of the C++ library that it uses.
troupe_helper(gateway LIBRARIES troupe_gateway LINKING -static-libstdc++)
