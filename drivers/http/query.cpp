#include "drivers/http/query.hpp"

#include <algorithm>

#include "drivers/http/url_encoding.hpp"
#include "messages/text/strings.hpp"

namespace troupe {

Query parse_query(std::string_view text) {
  Query query;
  for (const auto pair : reading::split(text, '&')) {
    const auto equals = std::min(pair.find('='), pair.size());
    std::string value(pair.substr(std::min(equals + 1, pair.size())));
    std::ranges::replace(value, '+', ' ');
    if (equals > 0) {
      query[std::string(pair.substr(0, equals))] = http::url_decoded(value).value_or(value);
    }
  }
  return query;
}

std::string query_text(const Query& query) {
  std::string text;
  for (const auto& [name, value] : query) {
    if (!value.empty()) {
      text.append(text.empty() ? "" : "&").append(name).append("=") += http::url_encoded(value);
    }
  }
  return text;
}

std::string with_query(const std::string& path, const Query& query) {
  const auto text = query_text(query);
  return text.empty() ? path : path + '?' + text;
}

}  // namespace troupe
