#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "app/console/model/rows.hpp"

// These types are all that passes between the model and the outside. The model asks through a Watch
// and through Effects, and it receives Updates.
namespace troupe::console {

enum class Topic : std::uint8_t { none, actors, runs, triggers, nodes, actor, run };

// A request for the page of runs below this one.
struct Older {
  std::string before;
  int listing = 0;  // This identifies an answer for a list that has since started over.
  friend bool operator==(const Older&, const Older&) = default;
};

// What is on screen, which the console therefore polls.
struct Watch {
  struct Focus {
    Topic topic = Topic::none;
    std::string subject;  // An actor, a run, or the state that listed runs must have.
    friend bool operator==(const Focus&, const Focus&) = default;
  };
  Focus focus;
  std::optional<Older> older;
  // These live runs are on screen, but too old for the lists that are polled.
  std::vector<std::string> stragglers;
};

enum class InputKind : std::uint8_t { task, local, remote, command };

struct Input {
  InputKind kind = InputKind::task;
  std::string line;  // The line is kept as it was typed.
  std::string text;  // This is the line without its leading !, !! or /.
  std::string node;  // A remote command runs here. Empty means the console's own node.
};

struct Begin {
  int exchange = 0;
  Input input;
};

struct Cancel {
  int exchange = 0;
};

enum class Verb : std::uint8_t {
  pause,
  resume,
  reload,
  cancel,
  retry,
  go_on,
  say,
  apply,
  undo,
  kill,
  fire
};

struct Control {
  Verb verb = Verb::pause;
  std::string subject;
  std::string text;  // These words are for the agent.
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

// The node is running, and refused the request.
struct PollError {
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
  std::string run;  // A task has a run once the node has stored it.
};

struct Answer {
  std::string output;
  std::string verdict;
  bool good = true;
};

struct Ended {
  int exchange = 0;  // This is 0 for a control.
  Answer answer;
};

struct Paths {
  std::string start;
  std::vector<std::string> paths;  // A folder's path ends in a slash.
};

using Update = std::variant<NodeStatus, NodeDown, PollError, ActorList, Trace, LiveRuns, OlderRuns,
                            OpenedRun, std::vector<TriggerSummary>, std::vector<Delivery>,
                            std::vector<NodeSummary>, Progress, Ended, Paths>;

// Only the last bytes of an exchange's output are kept.
constexpr std::size_t max_output = 64UL << 10;

}  // namespace troupe::console
