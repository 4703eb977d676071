#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "messages/exec.hpp"
#include "messages/failure.hpp"

// One exec from request to result, for the command line and the console.
namespace troupe {

struct ExecCall {
  std::optional<std::string> id;  // Without one, a new one is made up.
  std::vector<std::string> argv;
  std::optional<std::string> timeout;  // As the config writes a duration.
  std::optional<std::string> node;
  std::optional<std::string> run;  // With `attempt`, in place of `node`.
  std::optional<int> attempt;
  bool approve = true;  // Whether to allow it once, where the policy leaves that open.
  // Told what holds the exec up, such as an approval or a node that is away. May be empty.
  std::function<void(const std::string&)> progress;
  // Called while the node is away, by a caller that may start another. May be empty.
  std::function<void()> restart_node;
};

struct ExecResult {
  std::string id;
  ExecState state = ExecState::unknown_exit;
  std::optional<int> exit_code;
  std::optional<int> signal;
  std::string out;  // Bytes, unfit for a terminal as they are.
  std::string err;
  bool truncated = false;
  bool replayed = false;
  std::string message;  // Why it did not complete.
};

// Blocks until the exec has ended, and follows it across a restart of the node. `cancelled` is
// asked several times a second, and cancels the exec once it says yes. A failure means that the
// request was refused or the node stayed away; `name_of(fault)` is its code.
Result<ExecResult> run_exec(const std::filesystem::path& state, const ExecCall& order,
                            const std::function<bool()>& cancelled);

}  // namespace troupe
