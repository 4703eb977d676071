# The target troupe_web bundles the page into the four files that the node serves. It works on a
# copy of the sources beside the packages, so nothing is written into this folder.
find_program(TROUPE_NODE node REQUIRED)
find_program(TROUPE_NPM npm REQUIRED)

set(stage "${CMAKE_CURRENT_BINARY_DIR}")
set(manifests package.json package-lock.json)
add_custom_command(OUTPUT "${stage}/installed" DEPENDS ${manifests} VERBATIM
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  COMMENT "Installing the packages of the web page"
  COMMAND "${CMAKE_COMMAND}" -E copy ${manifests} "${stage}"
  COMMAND "${TROUPE_NPM}" ci --prefix "${stage}" --omit=dev --ignore-scripts --prefer-offline
    --no-audit --no-fund --no-update-notifier --loglevel=error
  COMMAND "${CMAKE_COMMAND}" -E touch "${stage}/installed")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
set(page index.html app.js app.css icon.svg)
list(TRANSFORM page PREPEND "${PROJECT_BINARY_DIR}/web/")
add_custom_command(OUTPUT ${page} DEPENDS "${stage}/installed" bundle.js ${sources} VERBATIM
  WORKING_DIRECTORY "${stage}"
  COMMENT "Bundling the web page"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf src
  COMMAND "${CMAKE_COMMAND}" -E copy_directory "${CMAKE_CURRENT_SOURCE_DIR}/src" src
  COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/bundle.js" .
  COMMAND "${TROUPE_NODE}" bundle.js "${PROJECT_BINARY_DIR}/web")
add_custom_target(troupe_web DEPENDS ${page})
