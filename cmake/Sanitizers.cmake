add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_compile_options(-fno-sanitize=vptr)  # CAF's mailboxes cast their sentinels to messages.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined -static-libasan -static-libubsan)

# The sanitizers' own tables are 150 MB. To relocate and register those would triple the time of
# each command, so there is no PIE, and globals get no red zones.
add_link_options(-no-pie)

# AddressSanitizer cannot do without the dynamic loader.
set(troupe_static_linking -static-libstdc++ -static-libgcc)

# The tests give programs an empty environment, and do not read all that they print. So the options
# are linked in, and findings go to files that scripts/test looks for.
set(findings "${PROJECT_BINARY_DIR}/findings")
file(MAKE_DIRECTORY "${findings}")
file(CONFIGURE OUTPUT sanitizer_options.cpp CONTENT [[
extern "C" const char* __asan_default_options() {
  return "log_path='${findings}/address':report_globals=0";
}
extern "C" const char* __ubsan_default_options() {
  return "log_path='${findings}/undefined':print_stacktrace=1";
}
// ncurses keeps what it allocated for a terminal that it then could not use.
extern "C" const char* __lsan_default_suppressions() { return "leak:libtinfo"; }
extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }
]])
add_library(sanitizer_options OBJECT "${PROJECT_BINARY_DIR}/sanitizer_options.cpp")
link_libraries(sanitizer_options)
