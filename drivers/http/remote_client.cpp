// This file has the client for a node that is reached by a URL.

#include <boost/algorithm/string/trim.hpp>
#include <curl/curl.h>

#include "drivers/http/client.hpp"
#include "drivers/http/curl_setup.hpp"
#include "drivers/http/web.hpp"
#include "messages/addresses.hpp"

namespace troupe::http {
namespace {

class RemoteClient final : public Client {
 public:
  explicit RemoteClient(Remote remote) : remote_(std::move(remote)) {}

  Result<Response> send(const Request& request) override {
    auto answer = fetch({.method = request.method,
                         .url = remote_.url + request.target,
                         .headers = {{"Authorization", "Bearer " + remote_.token},
                                     {"Content-Type", "application/json"}},
                         .body = request.body,
                         .timeout = client_timeout,
                         .max_answer_mib = 1024});
    if (!answer) {
      return fail(answer.error().fault,
                  "cannot reach " + remote_.url + ": " + answer.error().message);
    }
    return Response{static_cast<unsigned>(answer->status), std::move(answer->body)};
  }

 private:
  Remote remote_;
};

}  // namespace

Result<std::string> base_url(const std::string& url) {
  const auto scheme = url_part(url, CURLUPART_SCHEME);
  if (scheme != "https" && scheme != "http") {
    return fail(Fault::invalid, "is no URL; write it like https://troupe.example.com");
  }
  for (const auto part :
       {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT}) {
    if (!url_part(url, part).empty()) {
      return fail(Fault::invalid, "must have no user, password, query or fragment");
    }
  }
  if (scheme == "http" && !is_loopback_host(url_part(url, CURLUPART_HOST))) {
    return fail(Fault::invalid,
                "must use https, except on loopback, since others could read the token");
  }
  return boost::trim_right_copy_if(url_part(url, CURLUPART_URL), [](char c) { return c == '/'; });
}

std::unique_ptr<Client> Client::of(Remote remote) {
  return std::make_unique<RemoteClient>(std::move(remote));
}

}  // namespace troupe::http
