#include "app/api/responses.hpp"

#include <fmt/core.h>

#include "drivers/json.hpp"

namespace troupe {
namespace {

unsigned http_status(Fault fault) {
  switch (fault) {
    case Fault::unsupported_capability:
    case Fault::invalid: return 400;
    case Fault::unauthenticated: return 401;
    case Fault::forbidden: return 403;
    case Fault::not_found: return 404;
    case Fault::request_conflict:
    case Fault::stale_generation:
    case Fault::generation_conflict:
    case Fault::not_running:
    case Fault::conflict: return 409;
    case Fault::too_large:
    case Fault::storage: return 507;
    case Fault::unavailable: return 503;
    case Fault::internal: break;
  }
  return 500;
}

}  // namespace

View error_view(const Failure& failure) {
  return {{"error", {{"code", failure.fault}, {"message", failure.message}}}};
}

http::Response json_response(const View& view, unsigned status) {
  return {status, to_text(view) + '\n'};
}

http::Response error_response(const Failure& failure) {
  return json_response(error_view(failure), http_status(failure.fault));
}

Result<View> read_response(const http::Response& response) {
  auto view = View::parse(response.body, nullptr, false);
  if (response.status < 300 && !view.is_discarded()) {
    return Result<View>(tl::in_place, std::move(view));
  }
  if (!view.contains("error")) {
    return fail(Fault::internal,
                fmt::format("the node answered {} in no known form", response.status));
  }
  const auto& error = view["error"];
  return fail(from_name<Fault>(error.value("code", "")).value_or(Fault::internal),
              error.value("message", ""));
}

}  // namespace troupe
