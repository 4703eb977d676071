#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "messages/deliveries.hpp"

// Decides which rule an event fires, and which run follows from that.
namespace troupe {

struct RuleMatch {
  const Trigger* trigger = nullptr;
  RunSpec spec;  // The spec has no folder yet.
};

struct Trials {
  std::vector<RuleResult> each;  // There is one trial for each rule of the forge, in order.
  std::optional<RuleMatch> match;
};

// Labels that the event does not know about count as new.
Trials try_rules(const ForgeEvent& event, const ForgeName& forge, const Config& config);

// Says whether a rule could match, once the forge has told what the payload left out.
bool may_match(const ForgeEvent& event, const ForgeName& forge, const Config& config);

// Ignores an event that Troupe itself or a bot has caused, which the event alone shows.
std::optional<Ignored> screen(const ForgeEvent& event);

// Matches the event, and returns all that is to be stored about its delivery. An event that is
// `ignored` already gets no run. The author has yet to be checked.
DecideDelivery decide(const Delivery& delivery, ForgeEvent event, std::optional<Ignored> ignored,
                      const SubjectHistory& known, const Config& config);

// Takes the run out of a decision, because its event's author is unknown or may not write to the
// repository. A decision without a run stays as it is.
void refuse_author(DecideDelivery& decision);

// Returns a subject's key. A family locks that key in place of a folder, so it has no slash.
std::string subject_key(const ForgeName& forge, const Subject& subject);

}  // namespace troupe
