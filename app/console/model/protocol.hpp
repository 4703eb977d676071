#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "app/console/model/rows.hpp"

// All that passes between the model and the world: it asks through a Watch and through Effects, and
// it hears News.
namespace troupe::console {

enum class Topic : std::uint8_t { none, actors, runs, triggers, nodes, actor, run };

// A request for the page of runs below this one.
struct Older {
  std::string before;
  int listing = 0;  // Tells an answer for a list that has since started over.
  friend bool operator==(const Older&, const Older&) = default;
};

// What is on screen, and so worth asking the node for again and again.
struct Watch {
  struct Focus {
    Topic topic = Topic::none;
    std::string subject;  // An actor, a run, or the state that listed runs must have.
    friend bool operator==(const Focus&, const Focus&) = default;
  };
  Focus focus;
  std::optional<Older> older;
  std::vector<std::string> stragglers;  // Live runs on screen that no list brings any more.
};

enum class InputKind : std::uint8_t { task, local, remote, command };

struct Input {
  InputKind kind = InputKind::task;
  std::string line;  // As it was typed.
  std::string text;  // Without its sign.
  std::string node;  // Of a remote command. Empty for the console's own.
};

struct Begin {
  int exchange = 0;
  Input input;
};

struct Cancel {
  int exchange = 0;
};

enum class Verb : std::uint8_t { pause, resume, reload, cancel, retry, apply, undo, kill, fire };

struct Control {
  Verb verb = Verb::pause;
  std::string subject;
};

struct ListPaths {
  std::string start;
};

struct Remember {
  std::string line;
};

struct Quit {};

using Effect = std::variant<Begin, Cancel, Control, ListPaths, Remember, Quit>;
using Effects = std::vector<Effect>;

struct NodeDown {
  std::string cause;
};

// The node is there, and refused to say what was asked.
struct Trouble {
  Watch::Focus focus;
  std::string message;
};

struct ActorList {
  Instant at;
  std::vector<Actor> actors;
};

struct Trace {
  std::string actor;
  std::vector<TraceEntry> entries;
};

struct RunPage {
  std::vector<Run> runs;  // Newest first.
  bool last = false;
};

struct LiveRuns {
  std::string state;
  RunPage newest;
  std::vector<Run> others;  // Open runs of any age, and stragglers.
};

struct OlderRuns {
  Older request;
  RunPage page;
};

struct Progress {
  int exchange = 0;
  std::string status;
  std::string output;
  std::string run;  // Of a task, once the node has stored it.
};

struct Answer {
  std::string output;
  std::string verdict;
  bool good = true;
};

struct Ended {
  int exchange = 0;  // 0 for a control.
  Answer answer;
};

struct Paths {
  std::string start;
  std::vector<std::string> paths;  // A folder's ends in a slash.
};

using Update = std::variant<NodeStatus, NodeDown, Trouble, ActorList, Trace, LiveRuns, OlderRuns,
                            OpenedRun, std::vector<TriggerSummary>, std::vector<Delivery>,
                            std::vector<NodeSummary>, Progress, Ended, Paths>;

// Of one exchange, the end of which is kept.
constexpr std::size_t max_output = 64UL << 10;

}  // namespace troupe::console
