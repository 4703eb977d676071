#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "messages/deliveries.hpp"

// Decides which rule an event fires, and which run follows from that.
namespace troupe {

enum class Sender : std::uint8_t {
  writer,    // This person may write to the repository, and so may start runs.
  stranger,  // This person may not.
  bot,
  troupe,  // CI has run on a commit of Troupe's.
};

// Tells all that the event and the config can, and so takes each person for a writer.
Sender presumed_sender(const ForgeEvent& event, const SubjectHistory& known, const ForgeName& forge,
                       const Config& config);

struct RuleMatch {
  const Trigger* trigger = nullptr;
  RunSpec spec;  // The spec has no folder yet.
};

struct Trials {
  std::vector<RuleResult> each;  // There is one trial for each rule of the forge, in order.
  std::optional<RuleMatch> match;
};

// Labels that the event does not know about count as new.
Trials try_rules(const ForgeEvent& event, Sender sender, const ForgeName& forge,
                 const Config& config);

// Returns the rules that could match, once the forge has told what the payload left out.
std::vector<const EventRule*> possible_rules(const ForgeEvent& event, const ForgeName& forge,
                                             const Config& config);

// Tells whether any rule for events covers the repository or project of the subject.
bool has_rule_for(const Subject& place, const ForgeName& forge, const Config& config);

// Returns what tells the event from all others, also when it is delivered again or in parts.
std::string event_identity(const ForgeEvent& event, const ForgeName& forge);

struct EventDecision {
  DecideDelivery stored;
  bool checks_sender = false;  // The run may start only if the sender is what was presumed.
};

// Matches the event, and returns all that is to be stored about its delivery.
EventDecision decide(const Delivery& delivery, ForgeEvent event, Sender sender,
                     const SubjectHistory& known, const Config& config);

}  // namespace troupe
