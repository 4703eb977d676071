#include "config/problem.hpp"

namespace troupe {
namespace {

std::string place_of(const Problem& problem) {
  const auto line = std::to_string(problem.line);
  if (problem.file.empty()) {
    // Most requests are one line, which users of the command line never see.
    return problem.line <= 1 ? "" : "line " + line + ": ";
  }
  return problem.file + (problem.line == 0 ? "" : ':' + line) + ": ";
}

}  // namespace

std::string describe(const Problems& problems) {
  std::string text;
  for (const auto& problem : problems) {
    text += text.empty() ? "" : "\n";
    text += place_of(problem) + problem.message;
  }
  return text;
}

}  // namespace troupe
