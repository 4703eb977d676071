#include "app/node/known_rights.hpp"

#include <algorithm>

namespace troupe {
namespace {

using namespace std::chrono_literals;

// Each answer costs a call, so the more there are of a kind, the longer they are kept. An open page
// thus takes about 240 calls an hour at most.
class MaxAges {
 public:
  MaxAges(const KnownRights& rights, RightsFor purpose) {
    const auto granted = std::ranges::count_if(
        rights, [](const auto& right) { return right.second.may_write.value_or(false); });
    if (purpose == RightsFor::reading) {
      of_yes_ = std::clamp<Duration>(30s * granted, 1min, 1h);
      of_no_ = std::clamp<Duration>(30s * (std::ssize(rights) - granted), 5min, 12h);
    }
  }

  [[nodiscard]] Duration of(const Right& right) const {
    if (!right.may_write) {
      return std::min<Duration>(10s, of_yes_);
    }
    return *right.may_write ? of_yes_ : of_no_;
  }

 private:
  Duration of_yes_ = 2s;
  Duration of_no_ = 2s;
};

}  // namespace

bool writes_anywhere(const KnownRights& rights) {
  return std::ranges::any_of(
      rights, [](const auto& right) { return right.second.may_write.value_or(false); });
}

std::vector<std::string> due_for_asking(const KnownRights& rights,
                                        const std::vector<std::string>& repositories,
                                        RightsFor purpose, Instant now) {
  const MaxAges ages(rights, purpose);
  std::vector<std::string> due;
  std::ranges::copy_if(repositories, std::back_inserter(due), [&](const std::string& name) {
    const auto known = rights.find(folded_name(name));
    return known == rights.end() ||
           std::chrono::abs(now - known->second.asked_at) >= ages.of(known->second);
  });
  return due;
}

Result<CheckedScope> scope_among(const KnownRights& rights, const ForgeName& forge,
                                 const std::vector<std::string>& repositories) {
  const MaxAges ages(rights, RightsFor::reading);
  CheckedScope checked{{forge}, Instant::max()};
  bool has_doubt = false;
  for (const auto& repository : repositories) {
    const auto name = folded_name(repository);
    const auto& right = rights.at(name);
    checked.checked_until = std::min(checked.checked_until, right.asked_at + ages.of(right));
    has_doubt = has_doubt || !right.may_write;
    if (right.may_write.value_or(false)) {
      checked.scope.folded_names.insert(name);
      if (right.reused_at) {
        checked.scope.reused_names[name] = *right.reused_at;
      }
    }
  }
  if (has_doubt && checked.scope.folded_names.empty()) {
    return fail(Fault::unavailable, "the forge does not say where you may write; try again soon");
  }
  return checked;
}

}  // namespace troupe
