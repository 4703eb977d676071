find_package(CURL 7.85 REQUIRED)

# What the gateway decides. None of it touches a socket.
add_library(troupe_gateway_rules STATIC
  rules/addresses.cpp
  rules/endpoint.cpp
  rules/http.cpp
  rules/json_outline.cpp
  rules/json_scanner.cpp
  rules/limits.cpp
  rules/provider_features.cpp
  rules/proxy_policy.cpp
  rules/rate_limits.cpp
  rules/reply_reader.cpp
  rules/request_policy.cpp)
target_link_libraries(troupe_gateway_rules PUBLIC troupe_gateway_protocol CURL::libcurl)

add_executable(troupe-gateway
  job_connection.cpp
  ledger.cpp
  main.cpp
  model_call.cpp
  provider.cpp
  proxy.cpp
  server.cpp
  tunnel.cpp)
target_link_libraries(troupe-gateway
  PRIVATE troupe_web troupe_helper_parts Boost::headers Threads::Threads)
troupe_program(troupe-gateway libexec/troupe)
