#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "messages/failure.hpp"
#include "messages/forge.hpp"
#include "messages/store_requests.hpp"

// These types follow a webhook from the receiver to a decision, and include the store's requests on
// that way.
namespace troupe {

enum class DeliveryDecision : std::uint8_t { pending, fired, ignored, stopped };

constexpr auto names(DeliveryDecision /*tag*/) {
  using enum DeliveryDecision;
  return name_table<DeliveryDecision>(
      {{pending, "pending"}, {fired, "fired"}, {ignored, "ignored"}, {stopped, "stopped"}});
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
  std::optional<std::string> repository;
};

// An event that Troupe has found by itself is stored as a delivery, whose event's name begins with
// one of these.
constexpr std::string_view found_prefix = "troupe:";
constexpr std::string_view polled_prefix = "poll:";

// A webhook and a poll tell of the same deed in different terms, so both are reduced to sightings.
// A deed that can happen only once, such as a comment, has a name and no value.
struct Sighting {
  std::string name;
  std::string value;
  bool is_polled = false;
  Instant at;
  std::optional<RunId> run;  // The event went to this run.
};

struct StoreDelivery {
  using Reply = Done;
  ForgeName forge;
  std::string id;
  std::string event;
  std::string payload;
};

struct DueDelivery {
  Delivery delivery;
  std::string payload;
};

struct DueDeliveries {
  std::vector<DueDelivery> due;
  std::optional<Instant> next_due;  // A postponed delivery is due at this time.
};

// Finds the oldest few deliveries that are pending and due, and that are not taken yet.
struct NextDeliveries {
  using Reply = DueDeliveries;
  ForgeName forge;
  std::set<std::int64_t> taken;
};

struct PostponeDelivery {
  using Reply = Done;
  std::int64_t seq = 0;
  Instant until;
  std::string cause;
};

struct OpenRun {
  RunId id;
  RunSubject about;
  RepositoryRef repository;
  std::optional<Instant> asked_at;  // This is the forge's time for the run's latest event.
};

// Troupe has added or removed this label, and no other event has been put down to that yet.
struct OwnLabel {
  std::string name;
  bool is_added = false;
};

// A comment that answers a question or says "continue" is about this run of its thread.
struct ContinuableRun {
  RunId id;
  std::optional<std::string> trigger;
  bool awaits_answer = false;
  bool is_continued = false;  // Its continuation is waiting or at work.
};

// A pull request of Troupe's belongs to the thread of the issue or pull request that it was made
// for. A thread has one run at a time, and one count of the rounds that no person has asked for.
struct SubjectHistory {
  bool own_commit = false;
  std::vector<std::string> labels;  // These are the labels as they were last seen.
  bool is_own_pull = false;
  std::string thread_key;
  int rounds = 0;
  std::optional<RunId> last_round;
  std::vector<OpenRun> open_runs;  // These families of the thread are waiting, at work or asking.
  std::vector<OwnLabel> own_labels;
  std::optional<std::string> branch;  // Troupe has last pushed its work on the issue there.
  bool has_fired = false;             // The same event has started a run before.
  std::vector<Sighting> sightings;
  std::optional<ContinuableRun> continuable;
};

struct LoadSubjectHistory {
  using Reply = SubjectHistory;
  ForgeName forge;
  Subject subject;
  std::string commit;
  std::string identity;
  std::string deed;  // Of the sightings that have no value, only this one is loaded.
  std::optional<Instant> at;
  bool is_comment = false;
};

// A stranger's run has to fit into the strangers' share of each budget.
struct StrangerShare {
  std::string person;
  Budgets budgets;
  std::map<Window, Instant> window_starts;
};

struct Cancellation {
  RunId run;
  std::string cause;
};

// A webhook has these if its repository is to be caught up with after a downtime.
struct WatchTerms {
  Instant node_started_at;
  Duration lag{};  // The forge shows a deed to polls after this long.
};

struct ContinueOrder {
  RunId run;
  std::optional<SpendingLimits> limits;  // These are its rule's, if the config still has that.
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
  std::string thread_key;
  bool is_request = false;
  bool resets_rounds = false;
  std::optional<int> max_rounds;  // The run is a round, and the thread may have this many.
  std::optional<StrangerShare> stranger;
  std::vector<Cancellation> cancellations;
  std::optional<std::string> stop_cause;  // A person has asked to stop all that came before.
  std::vector<OwnLabel> own_labels;       // The event shows these changes of Troupe's.
  std::vector<ForgeEvent> found;          // Each of these becomes a delivery of its own.
  bool checks_pulls = false;  // Troupe's pull requests in the repository may now conflict.
  std::vector<Sighting> sightings;
  std::optional<WatchTerms> watch;
  std::optional<ContinueOrder> continuation;  // If this can be done, `run` is not stored.
};

// Stores the runs for one post to a webhook rule, unless the rule has reached its hourly limit.
struct FireWebhook {
  using Reply = std::vector<Submitted>;  // This is empty at the limit.
  std::vector<NewRun> runs;
};

struct ListDeliveries {
  using Reply = std::vector<Delivery>;  // The newest comes first.
  int limit = 50;
  std::optional<DeliveryDecision> decision;
  std::optional<std::string> repository;
  std::optional<std::string> trigger;
  std::optional<Instant> since;
  Scope scope;
};

// Finds a delivery by its id, or a prefix of that. Of several receipts it returns the one that
// fired, or else the latest.
struct FindDelivery {
  using Reply = Delivery;
  std::string id;
};

}  // namespace troupe
