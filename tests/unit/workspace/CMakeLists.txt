troupe_test(workspace_tests
  SOURCES
    apply_test.cpp
    changes_test.cpp
    copy_test.cpp
    family_test.cpp
    git_test.cpp
    in_place_test.cpp
    layer_fixture.cpp
    rules_test.cpp
    uncommitted_test.cpp
  LIBRARIES troupe_workspace)
