#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/failure.hpp"
#include "messages/forge.hpp"
#include "messages/run.hpp"

// These types follow a webhook from the receiver to a decision, and include the store's requests on
// that way.
namespace troupe {

enum class DeliveryDecision : std::uint8_t { pending, fired, ignored };

constexpr auto names(DeliveryDecision /*tag*/) {
  using enum DeliveryDecision;
  return name_table<DeliveryDecision>(
      {{pending, "pending"}, {fired, "fired"}, {ignored, "ignored"}});
}

// This says why one rule did or did not match.
struct RuleResult {
  std::string trigger;
  bool matches = false;
  std::string why;
};

// A Delivery is one receipt of a webhook. A forge that sends it again makes another, with the same
// id.
struct Delivery {
  std::int64_t seq = 0;
  std::string id;
  ForgeName forge;
  std::string event;
  Instant received_at;
  int tries = 0;
  DeliveryDecision decision = DeliveryDecision::pending;
  std::optional<IgnoreReason> reason;
  std::string message;
  std::string subject;  // The subject is spelled as people write it.
  std::optional<std::string> trigger;
  std::optional<RunId> run;
  std::vector<RuleResult> trials;
};

struct StoreDelivery {
  using Reply = Done;
  ForgeName forge;
  std::string id;
  std::string event;
  std::string payload;
};

struct DueDelivery {
  std::optional<Delivery> delivery;
  std::string payload;
  std::optional<Instant> next_due;  // If none is due now, a postponed delivery is due at this time.
};

// Finds the oldest delivery that is pending and due.
struct NextDelivery {
  using Reply = DueDelivery;
  ForgeName forge;
};

struct PostponeDelivery {
  using Reply = Done;
  std::int64_t seq = 0;
  Instant until;
  std::string cause;
};

struct SubjectHistory {
  bool own_commit = false;
  std::vector<std::string> labels;  // These are the labels as they were last seen.
};

struct LoadSubjectHistory {
  using Reply = SubjectHistory;
  std::string subject_key;
  std::string commit;
};

// Only the first decision counts, and an event that has fired before is a duplicate. With a run,
// that run is stored, or else the event joins one that still waits with the same work for the same
// subject.
struct DecideDelivery {
  using Reply = Done;
  std::int64_t seq = 0;
  std::optional<Ignored> ignored;
  std::vector<RuleResult> trials;
  std::optional<ForgeEvent> event;
  std::string identity;
  std::string subject_key;
  std::optional<NewRun> run;
};

struct ListDeliveries {
  using Reply = std::vector<Delivery>;  // The newest comes first.
  int limit = 50;
};

// Finds a delivery by its id, or a prefix of that. Of several receipts it returns the one that
// fired, or else the latest.
struct FindDelivery {
  using Reply = Delivery;
  std::string id;
};

}  // namespace troupe
