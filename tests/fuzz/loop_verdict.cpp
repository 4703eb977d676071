// The input is the report of a pass of the Loop.

#include <algorithm>

#include "actors/loop/pass_verdict.hpp"
#include "drivers/json.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

bool is_clean(const std::string& report) {
  const auto blockers = find_blockers(report);
  return blockers && blockers->empty();
}

}  // namespace

void exercise(std::string_view input) {
  const std::string report(input);
  if (const auto blockers = find_blockers(report)) {
    require(blockers->size() <= 101 &&
                std::ranges::all_of(*blockers, [](const auto& one) { return one.size() <= 4000; }),
            "what is kept is bounded");
  }
  require(!is_clean(report + R"( {"blockers": ["a leak"]})"),
          "a report that ends in a blocker is never clean");
  require(!is_clean(report + R"( {"blockers": ["a le)"),
          "nor is one that was cut off in a blocker");

  const auto quoting = find_blockers(to_text(Json{{"blockers", Json::array({report})}}));
  require(quoting && quoting->size() == 1, "a blocker's text is only text");
}

}  // namespace troupe::fuzz
