#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/actors/basics.hpp"
#include "messages/actors/store.hpp"
#include "messages/rule_requests.hpp"

namespace troupe {

// Asks which repositories the patterns stand for, and what has become of a rule's pull requests
// there. It changes nothing, so it can be repeated.
struct SurveyRepositories {
  using Reply = RepositorySurvey;
  std::vector<std::string> patterns;
  std::optional<std::string> rule;
};

// The forge has answered all the questions of one survey.
struct Surveyed {
  std::uint64_t id = 0;
  RepositorySurvey survey;
};

// The forge has said what became of a pull request.
struct PullChecked {
  ForgeResult<PullNews> news;
};

using ForgeWatcherActor = Inspectable::extend<Answers<SurveyRepositories>, caf::reacts_to<Surveyed>,
                                              caf::reacts_to<PullChecked>,
                                              caf::reacts_to<Committed>, caf::reacts_to<Wake>>;

}  // namespace troupe
