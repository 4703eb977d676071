#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "app/console/model/rows.hpp"
#include "messages/failure.hpp"

// These types are all that passes between the model and the outside. The model asks through a Watch
// and through Effects, and it receives Updates.
namespace troupe::console {

enum class Topic : std::uint8_t { none, actors, runs, triggers, nodes, inbox, actor, run, diff };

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
    std::string search;   // Listed runs must match these words.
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
  std::string line;    // The line is kept as it was typed.
  std::string text;    // This is the line without its leading !, !! or /.
  std::string node;    // A remote command runs here. Empty means the console's own node.
  std::string folder;  // A task runs here, as the user has confirmed.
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
  dismiss,
  collect,
  approve,
  deny,
  kill,
  fire
};

struct Control {
  Verb verb = Verb::pause;
  std::string subject;
  std::string text;  // These words are for the agent.
};

// Asks the node where and how a task would run.
struct AskTerms {
  int proposal = 0;
};

struct ListPaths {
  std::string start;
};

struct Remember {
  std::string line;
};

struct Quit {};

using Effect = std::variant<Begin, Cancel, Control, AskTerms, ListPaths, Remember, Quit>;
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
  std::vector<RunRecord> runs;  // Newest first.
  bool last = false;
};

struct LiveRuns {
  std::string state;
  RunPage newest;
  std::vector<RunRecord> others;  // Open runs of any age, and stragglers.
  std::string search;
};

struct OlderRuns {
  Older request;
  RunPage page;
};

// The start of a run's diff.
struct RunDiff {
  std::string run;  // This is the id as it was asked for.
  std::string text;
  std::int64_t files = 0;
  bool is_final = true;
  bool is_cut = false;
};

struct TaskTerms {
  std::string folder;
  RunDefaults defaults;
};

struct TermsAnswer {
  int proposal = 0;
  Result<TaskTerms> terms;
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

using Update =
    std::variant<NodeStatus, NodeDown, PollError, ActorList, Trace, LiveRuns, OlderRuns, OpenedRun,
                 std::vector<TriggerSummary>, std::vector<Delivery>, std::vector<NodeSummary>,
                 Inbox, RunDiff, TermsAnswer, Progress, Ended, Paths>;

// Only the last bytes of an exchange's output are kept.
constexpr std::size_t max_output = 64UL << 10;

}  // namespace troupe::console
