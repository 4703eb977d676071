#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actors/checkout/forge_files.hpp"

// These functions find what the texts on a forge refer to.
namespace troupe {

// Returns the first issue of the same repository that a pull request's body closes, or is part of.
std::optional<std::int64_t> issue_named_in(std::string_view body);

struct Link {
  std::string address;
  bool is_listed = false;  // The forge lists this file as attached to the item or to a comment.
};

// Returns each address that may be an attachment's once: the subject's first, then the newest.
std::vector<Link> links_in(const ForgeFacts& facts);

// Returns the usual ending for the name of an image, going by its first bytes.
std::optional<std::string_view> image_ending(std::string_view bytes);

}  // namespace troupe
