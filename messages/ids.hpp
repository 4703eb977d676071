#pragma once

#include <compare>
#include <string>

namespace troupe {

struct RunId {
  std::string text;

  // Ids are random rather than ordered, so that a short prefix is enough to name a run.
  static RunId generate();

  friend std::strong_ordering operator<=>(const RunId&, const RunId&) = default;
};

struct AttemptId {
  RunId run;
  int number = 0;

  friend std::strong_ordering operator<=>(const AttemptId&, const AttemptId&) = default;
};

// Returns RUN-NUMBER, which also names the attempt's folder and its worker session.
std::string label(const AttemptId& attempt);

}  // namespace troupe
