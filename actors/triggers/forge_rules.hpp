#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "messages/deliveries.hpp"

// Which rule an event fires, and what that leads to.
namespace troupe {

struct RuleMatch {
  const Trigger* trigger = nullptr;
  RunSpec spec;  // Without its folder.
};

struct Trials {
  std::vector<RuleTrial>
      each;  // Of the forge's rules, in their order. The first that matches wins.
  std::optional<RuleMatch> match;
};

// Labels that the event does not know about count as new.
Trials try_rules(const ForgeEvent& event, const ForgeName& forge, const Config& config);

// Whether a rule could match, once the forge has told what the payload left out.
bool may_match(const ForgeEvent& event, const ForgeName& forge, const Config& config);

// What can be told from the event alone: Troupe's own doing, and a bot's.
std::optional<Ignored> screen(const ForgeEvent& event);

// All that is to be stored about a delivery. `ignored` is what the gates said.
DecideDelivery decide(const Delivery& delivery, ForgeEvent event, std::optional<Ignored> ignored,
                      const SubjectHistory& known, const Config& config);

// Takes the run out of a decision, because its event's author is unknown or may not write to the
// repository. A decision without a run stays as it is.
void turn_away_author(DecideDelivery& decision);

// Also what a family holds in place of a folder, so it has no slash.
std::string subject_key(const ForgeName& forge, const Subject& subject);

}  // namespace troupe
