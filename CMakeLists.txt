cmake_minimum_required(VERSION 3.25)
project(troupe VERSION 0.1.0 LANGUAGES CXX)

option(TROUPE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TROUPE_WERROR "Treat warnings as errors" OFF)
option(TROUPE_UNITY "Compile each folder as one unit, which makes a whole build faster" ON)
option(TROUPE_TESTS "Build the tests" ON)
option(TROUPE_FUZZ "Link the fuzz targets with libFuzzer, as the fuzz preset does" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Compiler)
include(MacroList)
include(Programs)
include(Sources)
if(TROUPE_SANITIZE)
  include(Sanitizers)
endif()

find_package(Boost 1.81 REQUIRED CONFIG)
find_package(CAF REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL 7.85 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PostgreSQL REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(cctz REQUIRED MODULE)
find_package(cmark-gfm REQUIRED MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(prometheus-cpp REQUIRED CONFIG)
find_package(spdlog REQUIRED)
find_package(tl-expected REQUIRED)
find_package(yaml-cpp REQUIRED)

# Each agent has a folder in drivers/agents and a manifest in config/builtin. `init` prefers the
# first.
set(troupe_agents pi claude-code codex)

# Each type of forge has a folder in drivers/forges.
set(troupe_forge_kinds github gitlab forgejo azure)

# The sources include these lists and texts as NAME.inc.
set(generated "${PROJECT_BINARY_DIR}/generated")
include_directories("${PROJECT_SOURCE_DIR}" "${generated}")
write_macro_list(builtin_agents.inc AGENT ${troupe_agents})
write_macro_list(builtin_forges.inc FORGE ${troupe_forge_kinds})

# Each folder may use only those above it.
add_subdirectory(messages)
add_subdirectory(config)
add_subdirectory(drivers)
add_subdirectory(helpers)
add_subdirectory(actors)
add_subdirectory(web web-stage)
add_subdirectory(app)

add_subdirectory(packaging)

if(TROUPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
