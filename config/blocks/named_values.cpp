#include "config/blocks/named_values.hpp"

#include <algorithm>
#include <array>

#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"
#include "config/variables.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

// These headers say how a request and its reply are framed and encoded, which the gateway has to
// decide.
constexpr auto framing_headers = std::to_array<std::string_view>(
    {"accept-encoding", "connection", "content-encoding", "content-length", "content-type",
     "expect", "host", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding",
     "upgrade"});

}  // namespace

void read_env(const Value& env, const std::filesystem::path& root, NamedValues& variables) {
  for (const auto& [name, value] : env.entries()) {
    if (const auto objection = objection_to_variable(name)) {
      value.reject(*objection);
    } else if (value.is(Node::Kind::mapping)) {
      assign(variables[name], as_secret(value, root));
    } else {
      assign(variables[name], as_written(value.required(R"(write "" for an empty variable)")));
    }
  }
}

void read_headers(const Value& block, const std::filesystem::path& root, NamedValues& headers) {
  for (const auto& [written, value] : block.entries()) {
    const auto name = lower_case(written);
    if (!is_word(name, "!#$%&'*+-.^_`|~")) {
      value.reject("is not a header's name; write one such as api-key, with no blank or colon");
    } else if (std::ranges::find(framing_headers, name) != framing_headers.end()) {
      value.reject("is a header that the gateway sets itself; remove it");
    } else if (headers.contains(name)) {
      value.reject("is set twice, since case does not count in a header's name; remove one");
    } else if (value.is(Node::Kind::mapping)) {
      assign(headers[name], as_secret(value, root));
    } else {
      assign(headers[name], as_name(value.required("give it a value or remove it")));
    }
  }
}

}  // namespace troupe::reading
