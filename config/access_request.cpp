#include "config/access_request.hpp"

#include "config/document/request_body.hpp"
#include "config/document/scalars.hpp"

namespace troupe {

using namespace reading;

Loaded<TokenRequest> read_token_request(std::string_view json) {
  Report report("");
  TokenRequest request;
  read_optional_body(json, report, [&](Fields& fields) {
    assign(request.name, as_id(fields["name"].required("say what the token is for")));
    assign(request.role,
           as_enum<AccessRole>(fields["role"].required(offer(names_of<AccessRole>()))));
    assign(request.lifetime, as_duration(fields["expires"], std::chrono::seconds(1)));
  });
  return report.result(std::move(request));
}

Loaded<LocalSiteRequest> read_local_site_request(std::string_view json) {
  Report report("");
  LocalSiteRequest request;
  read_optional_body(json, report, [&](Fields& fields) {
    assign(request.site, as_id(fields["site"].required("give a random name")));
    request.port = static_cast<std::uint16_t>(as_int(fields["port"], 0, 65'535).value_or(0));
  });
  return report.result(std::move(request));
}

}  // namespace troupe
