# This file installs all but the programs, which have their manifests and prompts built in.
set(source "${PROJECT_SOURCE_DIR}")
install(DIRECTORY "${PROJECT_BINARY_DIR}/share" DESTINATION .)
install(DIRECTORY "${source}/config/schemas" DESTINATION share/troupe)
install(DIRECTORY "${source}/docs" "${source}/examples" DESTINATION share/doc/troupe
  USE_SOURCE_PERMISSIONS)
install(DIRECTORY "${source}/config/builtin" DESTINATION share/doc/troupe/config)  # The manual links there.
install(FILES "${source}/README.md" "${source}/CHANGELOG.md" "${source}/CONTRIBUTING.md"
  "${source}/LICENSE" DESTINATION share/doc/troupe)
install(FILES "${source}/LICENSE" DESTINATION share/doc/troupe RENAME copyright)
install(FILES troupe.service DESTINATION lib/systemd/system)
install(FILES troupe.yaml environment DESTINATION share/troupe/etc)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Troupe authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "runtime for coding agents that work unattended")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Schedules, forge events and other jobs start runs. Troupe sandboxes and meters
them, gates their work with reviews, and publishes the result.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "adduser, bubblewrap, ca-certificates, git (>= 1:2.38), git-lfs, openssh-client, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "podman, postgresql")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/debian/")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_STRIP_FILES ON)
include(CPack)
