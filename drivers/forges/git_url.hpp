#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::forges {

// The address of a repository, or of the place under which a forge serves its repositories.
struct GitUrl {
  bool is_ssh = false;
  std::string host;               // The host is in lower case.
  int port = 0;                   // The scheme's usual port is 0, so that http matches https.
  std::vector<std::string> path;  // The segments are decoded, and none is "." or "..".

  // Reads http, https, ssh and scp-like addresses, and drops their user and password.
  static std::optional<GitUrl> parse(std::string_view url);

  // Follows a submodule's ./ and ../ from this repository, as git does.
  std::optional<GitUrl> resolve(std::string_view relative) const;

  // Returns the rest of the path, if this address is below `site`.
  std::optional<std::vector<std::string>> below(const GitUrl& site) const;
};

// Returns the URL without the last segments of its path, which turns a repository's into its
// site's.
std::string without_segments(std::string url, std::size_t count);

}  // namespace troupe::forges
