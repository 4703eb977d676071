# The static helper programs link this too, so it depends on no shared library. The headers under
# actors/ need CAF, which their users link.
add_library(troupe_messages STATIC)
troupe_sources(troupe_messages .)
target_link_libraries(troupe_messages PUBLIC tl::expected PRIVATE Boost::headers)
