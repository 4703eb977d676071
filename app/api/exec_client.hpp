#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/api/client.hpp"
#include "messages/exec.hpp"
#include "messages/failure.hpp"

// Follows one exec from its request to its result, for the command line and the console.
namespace troupe {

struct ExecCall {
  std::optional<std::string> id;  // An id is generated if none is given.
  std::vector<std::string> argv;
  std::optional<std::string> timeout;  // This is a duration as the config writes it.
  std::optional<std::string> node;
  std::optional<std::string> run;  // `run` and `attempt` take the place of `node`.
  std::optional<int> attempt;
  bool approve = true;  // Allow the exec once, if the policy asks for approval.
  // If set, this is told what delays the exec, such as an approval or a stopped node.
  std::function<void(const std::string&)> progress;
  // If set, this is called while the node is down, so that the caller can start another.
  std::function<void()> restart_node;
};

struct ExecResult {
  std::string id;
  ExecState state = ExecState::unknown_exit;
  std::optional<int> exit_code;
  std::optional<int> signal;
  std::string out;  // The streams are raw bytes, which are unsafe to print as they are.
  std::string err;
  bool truncated = false;
  bool replayed = false;
  std::string message;  // This says why the exec did not complete.
};

// Blocks until the exec has ended, and follows it across a restart of the node. `cancelled` is
// asked several times a second, and cancels the exec once it says yes. A failure means that the
// request was refused or the node stayed away; `name_of(fault)` is its code.
Result<ExecResult> run_exec(const NodeAddress& address, const ExecCall& request,
                            const std::function<bool()>& cancelled);

}  // namespace troupe
