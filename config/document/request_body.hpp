#pragma once

#include <string_view>

#include "config/document/document.hpp"
#include "config/document/text.hpp"
#include "config/document/value.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {

// Reads the JSON object of a request. An empty body stands for an empty object.
template <class Read>
void read_optional_body(std::string_view json, Report& report, Read read) {
  const auto text = decode_text(is_blank(json) ? "{}" : json, report);
  if (const auto document = text ? parse_json(*text, report) : nullptr) {
    read_fields(Value(*document, report), read);
  }
}

}  // namespace troupe::reading
