#include "helpers/gateway/rules/http.hpp"

#include <utility>

#include "helpers/gateway/rules/text.hpp"

namespace troupe::gateway {

tl::unexpected<Rejection> reject(int status, std::string message) {
  return tl::unexpected<Rejection>({status, std::move(message)});
}

std::string_view value_of(const Headers& headers, std::string_view name) {
  const auto found = std::ranges::find(headers, name, &Header::name);
  return found == headers.end() ? std::string_view() : found->value;
}

bool is_hop_by_hop(std::string_view name) {
  return name.starts_with("proxy-") ||
         is_one_of(name, {"connection", "keep-alive", "te", "trailer", "upgrade"});
}

std::string format_head(std::string_view first_line, const Headers& headers) {
  std::string text(first_line);
  for (const auto& [name, value] : headers) {
    text.append("\r\n").append(name).append(": ").append(value);
  }
  text.append("\r\n\r\n");
  return text;
}

}  // namespace troupe::gateway
