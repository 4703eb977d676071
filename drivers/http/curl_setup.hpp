#pragma once

#include <string>

#include <curl/curl.h>

namespace troupe::http {

// Makes a transfer reach `url` as the curl program would on this machine: with its trusted
// certificates, and through its proxy unless the host is a loopback one.
void set_route(CURL* transfer, const std::string& url);

}  // namespace troupe::http
