#pragma once

#include <string>

#include <curl/curl.h>

namespace troupe::http {

// Returns an empty text if the URL lacks that part, or is no URL.
std::string url_part(const std::string& url, CURLUPart part);

// Makes a transfer reach `url` as the curl program would on this machine: with its trusted
// certificates, and through its proxy unless the host is a loopback one.
void set_route(CURL* transfer, const std::string& url);

}  // namespace troupe::http
