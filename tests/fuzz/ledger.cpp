// The input is a DECISIONS.md. After it, each behind a |, come the title, the id, the tags and the
// body of an entry to add.

#include <algorithm>
#include <tuple>

#include "config/decisions.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

bool same(const Decision& left, const Decision& right) {
  const auto parts = [](const Decision& entry) {
    return std::tie(entry.status, entry.title, entry.id, entry.tags, entry.date,
                    entry.superseded_by, entry.body, entry.line);
  };
  return parts(left) == parts(right);
}

void check_appending(const std::string& bytes, const std::vector<Decision>& before,
                     const Decision& decision) {
  const auto longer = append_decision(bytes, "DECISIONS.md", decision);
  if (!longer) {
    return;
  }
  require(longer->starts_with(bytes), "no byte of the ledger changes");
  auto after = parse_decisions(*longer, "DECISIONS.md").value();
  require(after.size() == before.size() + 1, "exactly one entry is added");
  const auto added = after.back();
  after.pop_back();
  require(std::ranges::equal(before, after, same), "the earlier entries read as they did");
  require(added.status == decision.status && !added.date && !added.superseded_by &&
              (added.tags.empty() || !decision.tags.empty()),
          "an entry's texts cannot set its other fields");
  require(std::ranges::count(before, added.id, &Decision::id) == 0, "its id is a new one");
}

}  // namespace

void exercise(std::string_view input) {
  const std::string bytes(take_until('|', input));
  const auto ledger = parse_decisions(bytes, "DECISIONS.md");
  if (!ledger) {
    require(!describe(ledger.error()).empty(), "a refusal says why");
    return;
  }
  for (const auto& entry : *ledger) {
    require(!entry.title.empty() && !entry.id.empty(), "an entry has a title and an id");
  }
  const Decision decision{.status = DecisionStatus::rejected,
                          .title = std::string(take_until('|', input)),
                          .id = std::string(take_until('|', input)),
                          .tags = split_tags(take_until('|', input)),
                          .body = std::string(input)};
  for (const auto& match : consult(*ledger, decision.title)) {
    require(!match.words.empty(), "a match shares a word with the idea");
  }
  check_appending(bytes, *ledger, decision);
}

}  // namespace troupe::fuzz
