#include "drivers/forges/github/attachments.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::github {
namespace {

// Until 2023, github.com put all images on this host, where they are public.
constexpr std::string_view old_image_root = "https://user-images.githubusercontent.com";

bool is_plain_segment(std::string_view segment) {
  return reading::is_word(segment, "-_.") && segment != "." && segment != "..";
}

// The two forms are user-attachments/assets/UUID and OWNER/NAME/assets/USER/UUID.
bool is_asset_path(std::span<const std::string_view> path) {
  constexpr std::size_t uuid_length = 36;
  const bool has_form =
      (path.size() == 3 && path[0] == "user-attachments" && path[1] == "assets") ||
      (path.size() == 5 && path[2] == "assets" && std::ranges::all_of(path[3], reading::is_digit));
  return has_form && path.back().size() == uuid_length && reading::is_word(path.back(), "-");
}

// Returns the address of the page's image if GitHub has signed it, and otherwise an empty text.
std::string signed_image_in(std::string_view html) {
  constexpr std::string_view attribute = " src=\"";
  const auto start = html.find(attribute);
  if (start == std::string_view::npos) {
    return "";
  }
  html.remove_prefix(start + attribute.size());
  const auto address =
      boost::replace_all_copy(std::string(html.substr(0, html.find('"'))), "&amp;", "&");
  return address.find("?jwt=") == std::string::npos ? "" : address;
}

// The site takes neither an App's token nor a fine-grained one. But where the API renders an image
// that the token may see, it gives an address that needs no token for five minutes.
ForgeResult<std::string> signed_address(const Rest& rest, const RepositoryRef& repository,
                                        const Attachment& file) {
  const Json order{{"text", fmt::format("![image]({}{})", file.written_root, file.path)},
                   {"mode", "gfm"},
                   {"context", repository.full_name}};
  const Call call{"POST", "/markdown", to_text(order)};
  return rest.send(call).and_then([&](const http::WebResponse& answer) -> ForgeResult<std::string> {
    if (answer.status == 200) {
      return signed_image_in(answer.body);
    }
    auto error = rest.error_of(call, answer);
    if (error.kind == ForgeError::Kind::transient) {
      return tl::unexpected(std::move(error));
    }
    return "";
  });
}

}  // namespace

std::optional<Attachment> find_attachment(std::string_view address, const std::string& site) {
  address = address.substr(0, address.find_first_of("?#"));
  const auto parts = reading::split(address, '/');
  if (parts.size() < 5 || (parts[0] != "https:" && parts[0] != "http:") || !parts[1].empty() ||
      !reading::is_word(parts[2], "-.:")) {
    return std::nullopt;
  }
  const auto segments = std::span(parts).subspan(3);
  if (!std::ranges::all_of(segments, is_plain_segment)) {
    return std::nullopt;
  }
  const auto root = fmt::format("{}//{}", parts[0], parts[2]);
  const std::string path(address.substr(root.size()));
  if (root == old_image_root && site == "https://github.com" && segments.size() == 2) {
    return Attachment{root, root, path, false};
  }
  return is_asset_path(segments) ? std::optional(Attachment{root, site, path}) : std::nullopt;
}

ForgeResult<std::string> download_attachment(const Rest& rest, const RepositoryRef& repository,
                                             const Attachment& file, Credentials credentials) {
  if (credentials == Credentials::none || !file.is_on_site) {
    return Rest{file.root}.download(file.path, Credentials::none);
  }
  return signed_address(rest, repository, file).and_then([&](const std::string& address) {
    const bool is_usable = address.starts_with("https://") ||
                           (address.starts_with("http://") && rest.root.starts_with("http://"));
    if (!is_usable) {
      return Rest{file.root, rest.headers, rest.secret}.download(file.path, Credentials::token);
    }
    // The signature has to be in the path, since messages repeat the root but never a query.
    const auto path = address.find_first_of("/?", address.find("//") + 2);
    return Rest{address.substr(0, path)}.download(address.substr(path), Credentials::none);
  });
}

}  // namespace troupe::forges::github
