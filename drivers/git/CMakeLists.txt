add_library(troupe_git STATIC digest.cpp git.cpp index.cpp lfs.cpp names.cpp raw_diff.cpp)
target_link_libraries(troupe_git
  PUBLIC troupe_posix
  PRIVATE Boost::headers OpenSSL::Crypto fmt::fmt)
