#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/ids.hpp"
#include "messages/names.hpp"

// A family is a root run with all the runs that follow from it.
namespace troupe {

enum class Role : std::uint8_t {
  root,
  child,   // A job asked for this run in its outbox.
  pass,    // The run is one review of the family's changes.
  repair,  // The run fixes a failed check, or the blockers that the passes found.
  check,   // The run is the project's check, with no agent.
};

constexpr auto names(Role /*tag*/) {
  using enum Role;
  return name_table<Role>(
      {{root, "root"}, {child, "child"}, {pass, "pass"}, {repair, "repair"}, {check, "check"}});
}

// The Loop's own runs can neither chain nor declare, so it always comes to an end.
constexpr bool may_chain(Role role) { return role == Role::root || role == Role::child; }

// These runs get the family's diff and the ledger.
constexpr bool reads_the_diff(Role role) { return role == Role::pass || role == Role::repair; }

// What a pass or a check changes in its workspace is thrown away.
constexpr bool keeps_changes(Role role) { return role != Role::pass && role != Role::check; }

// A Lineage is a run's place in its family.
struct Lineage {
  Role role = Role::root;
  RunId root;
  std::optional<RunId> parent;
  int depth = 0;
  std::optional<std::string> prompt;  // A pass has its prompt here, and a check its target.
};

// The checks are made in this order.
enum class ChainCheck : std::uint8_t {
  count_cap,
  not_regular_file,
  oversize,
  parse_error,
  command_refused,
  bad_flow_name,
  depth_cap,
  gate_deny,
  action_invalid,
  action_not_allowed,
  action_failed,
};

constexpr auto names(ChainCheck /*tag*/) {
  using enum ChainCheck;
  return name_table<ChainCheck>({{count_cap, "chain-count-cap"},
                                 {not_regular_file, "chain-not-regular-file"},
                                 {oversize, "chain-oversize"},
                                 {parse_error, "chain-parse-error"},
                                 {command_refused, "chain-command-refused"},
                                 {bad_flow_name, "chain-bad-flow-name"},
                                 {depth_cap, "chain-depth-cap"},
                                 {gate_deny, "chain-gate-deny"},
                                 {action_invalid, "action-invalid"},
                                 {action_not_allowed, "action-not-allowed"},
                                 {action_failed, "action-failed"}});
}

// A ChainRefusal names a file in an outbox that was not acted on.
struct ChainRefusal {
  std::string file;
  ChainCheck reason = ChainCheck::parse_error;
  std::string message;
};

// A Declaration says what kind of change was made, according to the job or the operator.
struct Declaration {
  std::string kind;
  std::string summary;
  std::vector<std::string> paths;
  std::string meta;         // Troupe only passes this JSON on. It may be empty.
  std::optional<RunId> by;  // This is empty if the operator declared the change.
};

// A FollowUp is work that a run's end can cause. It is stored with the verdict.
enum class FollowUp : std::uint8_t { outbox, loop };

constexpr auto names(FollowUp /*tag*/) {
  return name_table<FollowUp>({{FollowUp::outbox, "outbox"}, {FollowUp::loop, "loop"}});
}

}  // namespace troupe
