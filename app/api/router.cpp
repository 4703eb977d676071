#include "app/api/router.hpp"

#include <algorithm>

#include "drivers/http/url_encoding.hpp"

namespace troupe {

HttpRequest::HttpRequest(http::Request received, http::Respond reply)
    : http::Request(std::move(received)),
      query(parse_query(target.substr(std::min(path_of(*this).size() + 1, target.size())))),
      respond(std::move(reply)) {}

std::string HttpRequest::parameter(const std::string& name) const {
  return query.contains(name) ? query.at(name) : "";
}

std::string HttpRequest::header(const std::string& name) const {
  return headers.contains(name) ? headers.at(name) : "";
}

std::string path_of(const http::Request& request) {
  return request.target.substr(0, request.target.find('?'));
}

std::optional<std::string> match_path(std::string_view pattern, std::string_view path) {
  const auto star = pattern.find('*');
  if (star == std::string_view::npos) {
    return pattern == path ? std::optional<std::string>("") : std::nullopt;
  }
  const auto after = pattern.substr(star + 1);
  if (path.size() < pattern.size() || !path.starts_with(pattern.substr(0, star)) ||
      !path.ends_with(after)) {
    return std::nullopt;
  }
  const auto segment = path.substr(star, path.size() - star - after.size());
  if (segment.find('/') != std::string_view::npos) {
    return std::nullopt;
  }
  // No name holds a null byte, and the store would cut a name off there.
  const auto decoded = http::url_decoded(segment);
  return decoded && decoded->find('\0') == std::string::npos ? *decoded : std::string(segment);
}

}  // namespace troupe
