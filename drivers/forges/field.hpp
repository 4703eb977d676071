#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "messages/forge.hpp"

namespace troupe::forges {

// A place in the JSON that a forge sent. Reading never throws: what is missing or of another type
// reads as empty, and the first such mistake is the whole document's `problem`.
class Field {
 public:
  // Text that is no JSON, or is too deep or has too many values, is a problem too.
  static Field parse(std::string_view text);

  // A member of an absent field is absent, so a whole path may be optional.
  Field operator[](std::string_view key) const;

  explicit operator bool() const;  // A null counts as absent.
  bool is_text() const;

  // These four must be present.
  std::string text() const;
  std::int64_t number() const;
  std::string id() const;  // An id is a text that is not empty, or a whole number.
  std::vector<Field> list() const;

  // These three may be absent.
  std::string text_or_empty() const;
  bool flag() const;
  std::vector<Field> items() const;

  // Records a problem with a value of the right type that still makes no sense. `wanted` follows
  // "must be".
  void reject(std::string_view wanted) const;

  const std::optional<std::string>& problem() const;
  bool is_too_large() const;  // Tells whether the problem is the document's size.

 private:
  struct Document;

  Field(std::shared_ptr<Document> document, const nlohmann::json* value, std::string path);

  std::shared_ptr<Document> document_;
  const nlohmann::json* value_;
  std::string path_;
};

// Reads a time in the form of RFC 3339.
std::optional<Instant> parse_time(const std::string& text);

using ReadEvent = tl::expected<ForgeEvent, Ignored>;

tl::unexpected<Ignored> unhandled(std::string message);

// Returns what `read` makes of the payload, or `invalid-payload` if it met a problem there.
template <class Read>
ReadEvent read_payload(std::string_view payload, Read read) {
  const auto root = Field::parse(payload);
  ReadEvent event = read(root);
  if (const auto& problem = root.problem()) {
    return tl::make_unexpected(Ignored{IgnoreReason::invalid_payload, *problem});
  }
  return event;
}

}  // namespace troupe::forges
