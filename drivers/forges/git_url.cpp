#include "drivers/forges/git_url.hpp"

#include <algorithm>
#include <cstdint>

#include "drivers/http/url_encoding.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges {
namespace {

bool append_path(std::string_view path, GitUrl& url) {
  for (const auto segment : reading::split(path, '/')) {
    const auto name = http::url_decoded(segment);
    if (!name || name == "." || name == ".." ||
        name->find_first_of("/\\?#") != std::string_view::npos ||
        std::ranges::any_of(*name, reading::is_control)) {
      return false;
    }
    if (!name->empty()) {
      url.path.push_back(*name);
    }
  }
  return true;
}

bool read_authority(std::string_view authority, int usual_port, GitUrl& url) {
  if (authority.find_first_of("\\?#") != std::string_view::npos) {
    return false;  // Clients disagree about which host such an address names.
  }
  authority.remove_prefix(authority.rfind('@') + 1);
  const auto colon = authority.ends_with(']') ? std::string_view::npos : authority.rfind(':');
  if (colon != std::string_view::npos) {
    const auto port = reading::parse_number<std::uint16_t>(authority.substr(colon + 1));
    if (!port || port == 0) {
      return false;
    }
    url.port = port == usual_port ? 0 : *port;
  }
  url.host = reading::lower_case(authority.substr(0, colon));
  return reading::is_word(url.host, "-_.[]:");
}

}  // namespace

std::optional<GitUrl> GitUrl::parse(std::string_view url) {
  GitUrl parsed{.is_ssh = true};
  int usual_port = 22;
  auto end = url.find(':', url.find(']') < url.find('/') ? url.find(']') : 0);
  if (const auto mark = url.find("://"); mark != std::string_view::npos) {
    const auto scheme = reading::lower_case(url.substr(0, mark));
    if (scheme == "http" || scheme == "https") {
      parsed.is_ssh = false;
      usual_port = scheme == "http" ? 80 : 443;
    } else if (scheme != "ssh" && scheme != "git+ssh" && scheme != "ssh+git") {
      return std::nullopt;
    }
    url.remove_prefix(mark + 3);
    end = url.find('/');
  } else if (end == std::string_view::npos || url.find('/') < end) {
    return std::nullopt;  // To git, this is a local path.
  }
  const bool is_valid = read_authority(url.substr(0, end), usual_port, parsed) &&
                        (end == std::string_view::npos || append_path(url.substr(end + 1), parsed));
  return is_valid ? std::optional(parsed) : std::nullopt;
}

std::optional<GitUrl> GitUrl::resolve(std::string_view relative) const {
  auto url = *this;
  while (relative.starts_with("./") || relative.starts_with("../")) {
    if (relative.starts_with("../")) {
      if (url.path.empty()) {
        return std::nullopt;
      }
      url.path.pop_back();
    }
    relative.remove_prefix(relative.find('/') + 1);
  }
  return append_path(relative, url) ? std::optional(url) : std::nullopt;
}

std::optional<std::vector<std::string>> GitUrl::below(const GitUrl& site) const {
  const auto [rest, unmatched] =
      std::ranges::mismatch(path, site.path, {}, reading::lower_case, reading::lower_case);
  if (is_ssh != site.is_ssh || host != site.host || port != site.port ||
      unmatched != site.path.end() || rest == path.end()) {
    return std::nullopt;
  }
  return std::vector(rest, path.end());
}

std::string without_segments(std::string url, std::size_t count) {
  for (; count > 0 && !url.empty(); --count) {
    url.pop_back();
    url.erase(url.find_last_of("/:") + 1);
  }
  return url;
}

}  // namespace troupe::forges
