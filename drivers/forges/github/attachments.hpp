#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "drivers/forges/rest.hpp"

namespace troupe::forges::github {

struct Attachment {
  std::string written_root;  // The text names this scheme and host, which are never called.
  std::string root;          // The file is fetched from here.
  std::string path;
  bool is_on_site = true;  // The token may be sent to `root` only if this is true.
};

// `site` is the address under which the config reaches the forge's pages. The forge may have
// another name behind a proxy, so an attachment is known by the form of its path.
std::optional<Attachment> find_attachment(std::string_view address, const std::string& site);

ForgeResult<std::string> download_attachment(const Rest& rest, const RepositoryRef& repository,
                                             const Attachment& file, Credentials credentials);

}  // namespace troupe::forges::github
