add_library(troupe_setup STATIC
  agent_checks.cpp
  cluster_checks.cpp
  doctor.cpp
  forge_checks.cpp
  image_checks.cpp
  init.cpp
  machine_checks.cpp
  package_hosts.cpp
  pi_checks.cpp
  run_checks.cpp
  trial.cpp)
target_link_libraries(troupe_setup PUBLIC troupe_drivers)
