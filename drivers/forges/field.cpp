#include "drivers/forges/field.hpp"

#include <utility>

#include <cctz/time_zone.h>
#include <fmt/core.h>

#include "drivers/json.hpp"
#include "drivers/json_members.hpp"

namespace troupe::forges {
namespace {

constexpr int max_depth = 64;
constexpr int max_values = 200'000;  // A parsed value takes fifty times the room of a short one.

enum class Excess : std::uint8_t { none, depth, values };

// Measures the text without building anything. Whether it is JSON is for the parser to say.
Excess excess_of(std::string_view text) {
  int depth = 0;
  int values = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size() && depth <= max_depth && values <= max_values; ++at) {
    const char letter = text[at];
    if (quoted) {
      at += letter == '\\' ? 1 : 0;
      quoted = letter != '"';
    } else if (letter == '[' || letter == '{') {
      ++depth;
      ++values;
    } else if (letter == ']' || letter == '}') {
      --depth;
    } else {
      values += letter == ',' ? 1 : 0;
      quoted = letter == '"';
    }
  }
  if (depth > max_depth) {
    return Excess::depth;
  }
  return values > max_values ? Excess::values : Excess::none;
}

}  // namespace

struct Field::Document {
  Json json;
  std::optional<std::string> problem;
  bool too_large = false;
};

Field::Field(std::shared_ptr<Document> document, const Json* value, std::string path)
    : document_(std::move(document)), value_(value), path_(std::move(path)) {}

Field Field::parse(std::string_view text) {
  const auto document = std::make_shared<Document>();
  if (const auto excess = excess_of(text); excess == Excess::depth) {
    document->problem = fmt::format("the JSON is more than {} levels deep", max_depth);
  } else if (excess == Excess::values) {
    document->problem = fmt::format("the JSON has over {} values", max_values);
    document->too_large = true;
  } else if (auto json = Json::parse(text, nullptr, false); json.is_discarded()) {
    document->problem = "the text is not JSON";
  } else {
    document->json = std::move(json);
  }
  return {document, &document->json, ""};
}

Field Field::operator[](std::string_view key) const {
  const Json* member = nullptr;
  if (*this && !value_->is_object()) {
    reject("an object");
  } else if (*this) {
    member = &lenient::member(*value_, key);
  }
  return {document_, member, fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", key)};
}

Field::operator bool() const { return value_ != nullptr && !value_->is_null(); }

bool Field::is_text() const { return *this && value_->is_string(); }

std::string Field::text() const {
  if (!is_text()) {
    reject("a text");
    return "";
  }
  return value_->get<std::string>();
}

std::int64_t Field::number() const {
  if (!*this || !value_->is_number_integer() ||
      (value_->is_number_unsigned() &&
       !std::in_range<std::int64_t>(value_->get<std::uint64_t>()))) {
    reject("a whole number");
    return 0;
  }
  return value_->get<std::int64_t>();
}

std::string Field::id() const {
  return is_text() && !text().empty() ? text() : std::to_string(number());
}

std::vector<Field> Field::list() const {
  if (!*this) {
    reject("a list");
  }
  return items();
}

std::string Field::text_or_empty() const { return *this ? text() : ""; }

bool Field::flag() const {
  if (*this && !value_->is_boolean()) {
    reject("true or false");
    return false;
  }
  return *this && value_->get<bool>();
}

std::vector<Field> Field::items() const {
  std::vector<Field> items;
  if (*this && !value_->is_array()) {
    reject("a list");
  } else if (*this) {
    for (const auto& item : *value_) {
      items.push_back({document_, &item, fmt::format("{}[{}]", path_, items.size())});
    }
  }
  return items;
}

void Field::reject(std::string_view wanted) const {
  if (!document_->problem) {
    const auto name = path_.empty() ? "the JSON" : path_;
    document_->problem =
        *this ? fmt::format("{} must be {}", name, wanted) : fmt::format("{} is missing", name);
  }
}

const std::optional<std::string>& Field::problem() const { return document_->problem; }

bool Field::is_too_large() const { return document_->too_large; }

std::optional<Instant> parse_time(const std::string& text) {
  Instant time;
  const bool valid = cctz::parse("%E4Y-%m-%dT%H:%M:%E*S%Ez", text, cctz::utc_time_zone(), &time);
  return valid ? std::optional(time) : std::nullopt;
}

tl::unexpected<Ignored> unhandled(std::string message) {
  return tl::make_unexpected(Ignored{IgnoreReason::unhandled_event, std::move(message)});
}

}  // namespace troupe::forges
