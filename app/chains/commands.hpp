#pragma once

#include <optional>
#include <string>

#include "app/cli/commands.hpp"
#include "app/views/view.hpp"

namespace troupe::cli {

// loop_commands.cpp
struct ReviewOptions {
  std::string folder = ".";
  std::optional<std::string> base;
  bool gate = false;
  std::optional<std::string> driver;
  std::optional<std::string> executable;
  std::optional<std::string> model;
};
Outcome loop_matches(const Invocation& call, const std::string& kind);
Outcome loop_run(const Invocation& call, const std::string& kind,
                 const std::optional<std::string>& summary, const ReviewOptions& options);
Outcome loop_watch(const Invocation& call, const ReviewOptions& options);

// decision_commands.cpp
struct RecordOptions {
  std::optional<std::string> title;
  std::optional<std::string> first;  // The title, or beside --title the folder.
  std::optional<std::string> folder;
  std::optional<std::string> status;
  std::string tags;
  std::optional<std::string> superseded_by;
  std::string id;
  std::optional<std::string> date;
  std::string body;
};
Outcome list_decisions(const Invocation& call, const std::string& folder);
Outcome record_decision(const Invocation& call, const RecordOptions& options);
Outcome consult_decisions(const Invocation& call, const std::string& idea,
                          const std::string& folder);

// dispatch_command.cpp
struct DispatchOrder {
  std::string folder;
  std::string flow;
  std::string task;
};
Result<View> send_dispatch(const Invocation& call, const DispatchOrder& order);
Outcome dispatch(const Invocation& call, const DispatchOrder& order);

// mcp_server.cpp
Outcome serve_mcp(const Invocation& call);

// graph_command.cpp
Outcome show_graph(const Invocation& call, const std::string& format);

}  // namespace troupe::cli
