#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/names.hpp"
#include "messages/network.hpp"

namespace troupe {

enum class SetupState : std::uint8_t { building, built, cached, failed };

constexpr auto names(SetupState /*tag*/) {
  using enum SetupState;
  return name_table<SetupState>(
      {{building, "building"}, {built, "built"}, {cached, "cached"}, {failed, "failed"}});
}

// A SetupRecord says how a run came by its set-up layer.
struct SetupRecord {
  SetupState state = SetupState::building;  // This is the state of the shared layer.
  // Where the run's own files call for another set-up, this is the state of that private one.
  std::optional<SetupState> rerun;
  std::string command;
  std::string message;
  std::string log;                   // This is the path of the latest set-up's log, if one ran.
  std::vector<std::string> dropped;  // These files held a secret, so the layer lacks them.
  std::vector<std::string> hosts;
  std::vector<RefusedHost> refused_hosts;

  friend bool operator==(const SetupRecord&, const SetupRecord&) = default;
};

// In the message of a failure, these words stand between its cause and the end of the log.
constexpr std::string_view before_setup_log = "; its log ends with:\n";

struct SetupFailure {
  std::string cause;  // This lacks the advice on `network`, which names the operator's hosts.
  std::string log;
};

inline SetupFailure parts_of_failure(const std::string& message) {
  const auto log = message.find(before_setup_log);
  return {message.substr(0, message.find("; ")),
          log == std::string::npos ? "" : message.substr(log + before_setup_log.size())};
}

}  // namespace troupe
