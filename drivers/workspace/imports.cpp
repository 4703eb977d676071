#include "drivers/workspace/imports.hpp"

#include <cctype>

namespace troupe::layers {
namespace {

constexpr std::string_view ending = ".md";

// Returns the text up to the first white space that is not escaped with a backslash.
std::string first_word(std::string_view text) {
  std::string word;
  while (!text.empty() && word.size() < max_path &&
         std::isspace(static_cast<unsigned char>(text.front())) == 0) {
    text.remove_prefix(text.starts_with("\\ ") ? 1 : 0);
    word += text.front();
    text.remove_prefix(1);
  }
  return word;
}

}  // namespace

bool is_markdown(const std::string& path) { return path.ends_with(ending); }

Paths imports_in(const std::string& path, std::string_view text) {
  Paths imports;
  for (auto at = text.find('@'); at != std::string_view::npos; at = text.find('@', at + 1)) {
    // Punctuation, emphasis or an anchor may follow the name.
    const auto word = first_word(text.substr(at + 1));
    for (auto end = word.find(ending); end != std::string::npos; end = word.find(ending, end + 1)) {
      const auto file =
          (fs::path(parent_of(path)) / word.substr(0, end + ending.size())).lexically_normal();
      if (file.is_relative() && *file.begin() != "..") {
        imports.insert(file);
      }
    }
  }
  return imports;
}

}  // namespace troupe::layers
