add_executable(stamp stamp.cpp)
target_link_options(stamp PRIVATE ${troupe_static_linking})
