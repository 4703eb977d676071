#include "config/document/document.hpp"

#include "config/document/text.hpp"

namespace troupe::reading {

NodePtr parse_document(std::string_view text, const std::filesystem::path& file, Report& report) {
  // JSON is valid YAML, so it turns up in .yaml files, but yaml-cpp refuses its surrogate pairs.
  const bool json = (file.extension() == ".json" && !is_blank(text)) || is_json(text);
  return json ? parse_json(text, report) : parse_yaml(text, report);
}

NodePtr load_document(const std::filesystem::path& file, Report& report) {
  const auto text = load_text(file, report);
  return text ? parse_document(*text, file, report) : nullptr;
}

}  // namespace troupe::reading
