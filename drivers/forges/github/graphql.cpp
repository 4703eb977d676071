#include "drivers/forges/github/graphql.hpp"

#include <string>

#include <boost/algorithm/string/replace.hpp>

namespace troupe::forges::github {
namespace {

// Returns the status with which the REST API answers the same trouble.
int status_like(const Field& error) {
  const auto type = error["type"].text_or_empty();
  if (type.starts_with("RATE_LIMIT") ||
      error["message"].text_or_empty().find("rate limit") != std::string::npos) {
    return 429;
  }
  if (type == "FORBIDDEN" || type == "INSUFFICIENT_SCOPES") {
    return 403;
  }
  if (type == "NOT_FOUND") {
    return 404;
  }
  // A query that does not fit the schema has no type either, but it has `extensions`.
  const bool is_outage =
      type == "INTERNAL" || type == "SERVICE_UNAVAILABLE" || (type.empty() && !error["extensions"]);
  return is_outage ? 502 : 422;
}

ForgeError graphql_error(const Rest& rest, const Call& call, http::WebResponse answer,
                         const Field& listed) {
  answer.status = status_like(listed);
  answer.body = to_text(Json{{"message", listed["message"].text_or_empty()}});
  auto error = rest.error_of(call, answer);
  boost::replace_first(error.message, std::to_string(answer.status), "an error");
  return error;
}

}  // namespace

Json variables_for(const Subject& subject) {
  const auto& name = subject.repository.full_name;
  const auto slash = name.find('/');
  return {{"owner", name.substr(0, slash)},
          {"name", name.substr(slash + 1)},
          {"number", subject.number}};
}

ForgeResult<Done> ask_graphql(Rest rest, std::string_view query, const Json& variables,
                              const std::function<void(const Field&)>& visit) {
  // Enterprise Server has /api/graphql beside /api/v3.
  if (rest.root.ends_with("/api/v3")) {
    rest.root.resize(rest.root.rfind('/'));
  }
  const Call call{"POST", "/graphql", to_text(Json{{"query", query}, {"variables", variables}})};
  return rest.send(call).and_then([&](const http::WebResponse& answer) {
    const auto read = [&](const Field& body) -> ForgeResult<Done> {
      if (const auto errors = body["errors"].items(); !errors.empty()) {
        return tl::unexpected(graphql_error(rest, call, answer, errors.front()));
      }
      visit(body["data"]);
      return Done{};
    };
    return rest.take(call, answer, read).and_then([](ForgeResult<Done> outcome) {
      return outcome;
    });
  });
}

}  // namespace troupe::forges::github
