// These handlers serve the web page, whose files are compiled into the program.

#include <algorithm>
#include <array>

#include <boost/algorithm/string/replace.hpp>

#include "app/node/credentials.hpp"
#include "app/node/listener/handlers.hpp"
#include "app/page_files.hpp"

namespace troupe {
namespace {

struct Asset {
  std::string_view name;
  const char* type;
  std::string_view bytes;
  std::string tag = '"' + hash_of_secret(std::string(bytes)) + '"';
};

}  // namespace

void serve_page(const PublicRequest& request) {
  const auto nonce = new_secret();
  request.respond({200,
                   boost::replace_all_copy(std::string(page_files().html), "%NONCE%", nonce),
                   "text/html; charset=utf-8",
                   {{"Content-Security-Policy", page_policy(nonce)}}});
}

// A browser asks each time whether its copy is current, so an upgrade takes effect at once.
void serve_asset(const PublicRequest& request) {
  static const std::array assets{
      Asset{"app.js", "text/javascript; charset=utf-8", page_files().script},
      Asset{"app.css", "text/css; charset=utf-8", page_files().styles},
      Asset{"icon.svg", "image/svg+xml", page_files().icon}};
  const auto* asset = std::ranges::find(assets, request.subject, &Asset::name);
  if (asset == assets.end()) {
    request.respond(plain_answer(404, "not found"));
    return;
  }
  const bool is_current = request.header("if-none-match").find(asset->tag) != std::string::npos;
  request.respond({is_current ? 304U : 200U,
                   is_current ? "" : std::string(asset->bytes),
                   asset->type,
                   {{"ETag", asset->tag}, {"Cache-Control", "no-cache"}}});
}

}  // namespace troupe
