#include "drivers/git/raw_diff.hpp"

#include <boost/algorithm/string/split.hpp>

namespace troupe {

// Each entry is ":MODE MODE ID ID STATUS", and then its path.
std::vector<RawEdit> parse_raw_diff(const std::vector<std::string>& pieces) {
  std::vector<RawEdit> edits;
  for (std::size_t at = 0; at + 1 < pieces.size(); at += 2) {
    std::vector<std::string> fields;
    boost::split(fields, pieces[at], [](char c) { return c == ' '; });
    const auto& path = pieces[at + 1];
    edits.push_back(
        fields.size() == 5 && fields[0].starts_with(':')
            ? RawEdit{path, fields[0].substr(1), fields[1], fields[2], fields[3], fields[4]}
            : RawEdit{path});
  }
  return edits;
}

}  // namespace troupe
