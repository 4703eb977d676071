#include "drivers/http/curl_setup.hpp"

#include <memory>

#include "drivers/posix/environment.hpp"
#include "messages/addresses.hpp"

namespace troupe::http {
namespace {

// Unlike the curl program, the library does not read these variables.
void set_trust(CURL* transfer) {
  for (const auto* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    if (const auto file = env_value(variable)) {
      curl_easy_setopt(transfer, CURLOPT_CAINFO, file->c_str());
      curl_easy_setopt(transfer, CURLOPT_PROXY_CAINFO, file->c_str());
    }
  }
  if (const auto folder = env_value("SSL_CERT_DIR")) {
    curl_easy_setopt(transfer, CURLOPT_CAPATH, folder->c_str());
    curl_easy_setopt(transfer, CURLOPT_PROXY_CAPATH, folder->c_str());
  }
}

// libcurl reads every proxy variable but HTTP_PROXY itself.
void set_proxy(CURL* transfer, const std::string& url) {
  const auto proxy = env_value("HTTP_PROXY");
  if (is_loopback_host(url_part(url, CURLUPART_HOST))) {
    curl_easy_setopt(transfer, CURLOPT_PROXY, "");
  } else if (proxy && url.starts_with("http:") && !env_value("http_proxy")) {
    curl_easy_setopt(transfer, CURLOPT_PROXY, proxy->c_str());
  }
  curl_easy_setopt(transfer, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
}

}  // namespace

std::string url_part(const std::string& url, CURLUPart part) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  char* text = nullptr;
  curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0);
  curl_url_get(parsed.get(), part, &text, 0);
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text == nullptr ? "" : text;
}

void set_route(CURL* transfer, const std::string& url) {
  set_trust(transfer);
  set_proxy(transfer, url);
  curl_easy_setopt(transfer, CURLOPT_PROTOCOLS_STR, "http,https");
}

}  // namespace troupe::http
