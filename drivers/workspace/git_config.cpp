#include "drivers/workspace/git_config.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/string/case_conv.hpp>

#include "drivers/workspace/paths.hpp"

namespace troupe::layers {
namespace {

// A section or key is dropped if its name contains one of these words.
constexpr auto secret_words = std::to_array<std::string_view>(
    {"credential", "include", "extraheader", "cookie", "pass", "token", "secret", "apikey"});

bool names_secret(std::string name) {
  boost::to_lower(name);
  return std::ranges::any_of(secret_words,
                             [&](auto word) { return name.find(word) != std::string::npos; });
}

std::string without_user_info(std::string line) {
  for (auto at = line.find("://"); at != std::string::npos; at = line.find("://", at)) {
    at += 3;
    const auto sign = line.substr(at, line.find_first_of("/ \t", at) - at).rfind('@');
    if (sign != std::string::npos) {
      line.erase(at, sign + 1);
    }
  }
  return line;
}

// Splits a config into lines without indentation, and joins each continued line to the one before.
std::vector<std::string> logical_lines(std::string_view config) {
  std::vector<std::string> lines;
  bool continued = false;
  for (auto& line : split(config, '\n')) {
    line.erase(line.find_last_not_of('\r') + 1);
    if (!continued) {
      line.erase(0, line.find_first_not_of(" \t"));
      if (line.starts_with('#') || line.starts_with(';')) {
        continue;  // A comment may hold an old secret.
      }
      lines.emplace_back();
    }
    continued = (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
    lines.back() += line.substr(0, line.size() - (continued ? 1 : 0));
  }
  return lines;
}

// Returns the position just past the line's section header. A bracket in quotes does not end it.
std::size_t end_of_header(const std::string& line) {
  const auto first = line.find_first_of("\"]");
  if (first == std::string::npos || line[first] == ']') {
    return first + 1;
  }
  return std::min(line.find("\"]", first + 1), line.size() - 2) + 2;
}

}  // namespace

std::string without_credentials(std::string_view config) {
  std::string clean;
  bool in_secret_section = false;
  for (auto& line : logical_lines(config)) {
    if (line.starts_with('[')) {  // A setting may follow on the same line.
      const auto header = line.substr(0, end_of_header(line));
      in_secret_section = names_secret(header.substr(0, header.find_first_of(" .")));
      clean += in_secret_section ? "" : without_user_info(header) + '\n';
      line.erase(0, header.size());
    }
    if (!line.empty() && !in_secret_section && !names_secret(line.substr(0, line.find('=')))) {
      clean += '\t' + without_user_info(line) + '\n';
    }
  }
  return clean;
}

}  // namespace troupe::layers
