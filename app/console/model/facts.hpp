#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "drivers/agents/activity_entry.hpp"
#include "messages/changes.hpp"
#include "messages/family.hpp"
#include "messages/loop.hpp"
#include "messages/metering.hpp"
#include "messages/outcome.hpp"
#include "messages/time.hpp"

// What the console knows of a node. Text that the node left out is empty.
namespace troupe::console {

struct Status {
  std::string node;
  bool paused = false;
  bool on_demand = false;
  std::map<RunState, std::int64_t> runs;
  std::optional<double> usd;  // These four are today's.
  std::optional<double> usd_budget;
  std::int64_t starts = 0;
  std::optional<std::int64_t> starts_budget;
};

struct Actor {
  std::string name;
  std::string kind;
  std::string parent;
  std::string state;
  std::string detail;
  std::int64_t mailbox = 0;
  std::int64_t handled = 0;
  std::int64_t restarts = 0;
  Duration uptime{};
  double rate = 0;  // Messages a second, since the look before.

  [[nodiscard]] bool is_session() const { return kind == "worker-session"; }
};

struct TraceEntry {
  Instant at;
  std::string type;
  std::string id;
  std::string run;
};

struct Ending {
  RunState state = RunState::queued;
  std::string reason;
  std::string message;
};

// The issue or pull request that a forge's run is about.
struct Concern {
  std::string forge;
  std::string repository;
  std::int64_t number = 0;
  bool is_pull_request = false;

  [[nodiscard]] std::string name() const { return repository + '#' + std::to_string(number); }
};

struct Run {
  std::string id;
  std::string parent;
  Role role = Role::root;
  std::string trigger;
  std::string driver;
  std::string work;  // The flow, the command, the Loop's prompt, or the start of the task.
  std::string folder;
  std::optional<Concern> concern;
  Ending outcome;
  Instant created;
  std::optional<Instant> started;
  std::optional<Instant> ended;
  Usage usage;
  std::optional<LoopState> loop;
  ChangeState changes = ChangeState::none;
  std::string pull_request;  // The address of the one that has its changes.
  bool draft = false;
  std::string waiting;  // Why it is waiting for its provider.

  // Whether its record is still to change. A root's changes are pending until its family has ended.
  [[nodiscard]] bool is_live() const {
    return !has_ended(outcome.state) || (role == Role::root && changes == ChangeState::pending);
  }
};

struct Attempt {
  std::int64_t number = 0;
  Ending outcome;
  std::string dir;
  Instant started;
  std::optional<Instant> ended;
  Usage usage;
};

struct Moment {
  Instant at;
  std::string event;
  std::optional<std::int64_t> attempt;
  std::string remark;
};

struct Review {
  std::string prompt;
  bool passing = false;
  std::vector<std::string> findings;
};

struct RunDetail {
  Run run;
  std::string task;
  std::string report;
  std::string behind;  // The run whose family holds the folder that it waits for.
  std::optional<Usage> family_usage;
  std::vector<Run> members;
  std::vector<Attempt> attempts;
  std::vector<Moment> timeline;
  std::string loop_message;
  std::vector<Review> reviews;
  std::vector<std::string> refusals;
  Changes changes;
  std::vector<ActivityEntry> activity;
  std::string errors;  // The end of standard error.
};

struct Trigger {
  std::string id;
  std::string type;
  std::string when;
  std::string work;
  std::string driver;
  std::optional<Instant> next;
  std::optional<Run> last_run;  // Only its id, outcome and time.
};

struct Trial {
  std::string rule;
  bool matches = false;
  std::string why;
};

// One receipt of a webhook.
struct Delivery {
  std::string id;
  Instant received;
  std::string forge;
  std::string event;
  std::string subject;
  std::string decision;
  std::string reason;
  std::string message;
  std::string rule;
  std::string run;
  std::vector<Trial> trials;

  // A delivery that is sent again keeps its id. No rule's id has a space.
  [[nodiscard]] std::string key() const {
    return id + ' ' + std::to_string(received.time_since_epoch().count());
  }
};

struct Member {
  std::string name;
  std::string state;
  std::int64_t running = 0;
  std::int64_t slots = 0;
  std::string lease;
  bool rules_differ = false;
};

}  // namespace troupe::console
