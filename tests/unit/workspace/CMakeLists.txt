troupe_test(workspace_tests
  SOURCES
    apply_test.cpp
    changes_test.cpp
    family_test.cpp
    git_test.cpp
    in_place_test.cpp
    layer_fixture.cpp
  LIBRARIES troupe_workspace)
