# Each is a NAME.cpp in this folder, which defines `triggers::NAME`.
set(trigger_kinds label comment pull_request)

list(TRANSFORM trigger_kinds APPEND .cpp OUTPUT_VARIABLE sources)
list(TRANSFORM trigger_kinds REPLACE ".+" "KIND(\\0)" OUTPUT_VARIABLE lines)
list(JOIN lines "\n" lines)
file(CONFIGURE OUTPUT ../trigger_kinds.inc CONTENT "@lines@\n" @ONLY)

target_sources(troupe_config PRIVATE kinds.cpp label_set.cpp phrase.cpp ${sources})
target_link_libraries(troupe_config PRIVATE fmt::fmt)
