#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/api/view.hpp"
#include "messages/inbox.hpp"
#include "messages/rule_requests.hpp"

namespace troupe {

// Writes runs as one caller may see them. A caller with a scope is told nothing about the machine,
// and a viewer is offered no action.
class RunViews {
 public:
  RunViews(const std::filesystem::path& state, const Caller& caller);

  View operator()(RunRecord run) const;
  View operator()(std::vector<RunRecord> runs) const;
  View operator()(RunHistory history, const std::optional<std::string>& report) const;
  View operator()(StartedRuns started) const;
  View operator()(Inbox inbox) const;

 private:
  void redact(RunRecord& run) const;

  bool sees_node_;
  bool may_act_;
  std::filesystem::path state_;
};

}  // namespace troupe
