#include "drivers/forges/azure/attachments.hpp"

#include <string_view>

#include <fmt/core.h>

#include "drivers/forges/azure/organisation.hpp"
#include "drivers/http/url_encoding.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::azure {
namespace {

// An organisation in the cloud has two forms of address, and the config need not name it.
bool is_on_forge(const std::string& url, const std::string& address) {
  const auto organisation = organisation_in(address);
  return reading::lower_case(address).starts_with(reading::lower_case(url) + "/") ||
         (!organisation.empty() && (organisation == organisation_in(url) || is_bare_cloud(url)));
}

}  // namespace

std::optional<std::string> attachment_path(const std::string& url, const std::string& address) {
  constexpr std::string_view apis = "/_apis/";
  const auto place = address.substr(0, address.find_first_of("?#"));
  const auto start = place.find(apis);
  if (start == std::string::npos || !is_on_forge(url, place)) {
    return std::nullopt;
  }
  const auto call = reading::lower_case(place.substr(start + apis.size()));
  const auto parts = reading::split(call, '/');
  if (parts.size() == 3 && call.starts_with("wit/attachments/") &&
      reading::is_word(parts[2], "-")) {
    return fmt::format("/_apis/wit/attachments/{}?api-version=7.1", parts[2]);
  }
  if (parts.size() != 7 || !call.starts_with("git/repositories/") || parts[3] != "pullrequests" ||
      !reading::is_word(parts[4], "") || parts[5] != "attachments") {
    return std::nullopt;
  }
  const auto repository = http::url_decoded(parts[2]).value_or("");
  const auto file = http::url_decoded(place.substr(place.rfind('/') + 1)).value_or("");
  // A server may resolve dots and slashes after it has decoded them.
  const auto is_name = [](const std::string& name) {
    return name.find_first_not_of('.') != std::string::npos &&
           name.find_first_of("/\\") == std::string::npos;
  };
  if (!is_name(repository) || !is_name(file)) {
    return std::nullopt;
  }
  return fmt::format("/_apis/git/repositories/{}/pullRequests/{}/attachments/{}?api-version=7.1",
                     url_encoded(repository), parts[4], url_encoded(file));
}

}  // namespace troupe::forges::azure
