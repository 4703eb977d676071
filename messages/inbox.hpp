#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/access.hpp"
#include "messages/exec.hpp"
#include "messages/run.hpp"

// The inbox lists what needs a person.
namespace troupe {

// The inbox lists its items in this order of kinds.
enum class InboxKind : std::uint8_t {
  question,
  exec,
  manual,
  paused_rule,
  blocked,
  kept,
  limit,
  failed
};

constexpr auto names(InboxKind /*tag*/) {
  using enum InboxKind;
  return name_table<InboxKind>({{question, "question"},
                                {exec, "exec"},
                                {manual, "manual"},
                                {paused_rule, "paused-rule"},
                                {blocked, "blocked"},
                                {kept, "kept"},
                                {limit, "limit"},
                                {failed, "failed"}});
}

struct InboxItem {
  InboxKind kind = InboxKind::failed;
  Instant since;
  std::string message;
  std::vector<RunAction> actions;
  std::optional<RunRecord> run;
  std::optional<ExecReceipt> exec;
  std::optional<std::string> trigger;  // Only a paused rule has these two.
  std::optional<std::string> repository;
};

struct Inbox {
  std::vector<InboxItem> items;
  bool has_more = false;
};

struct ListInbox {
  using Reply = Inbox;
  Scope scope;
  std::vector<std::string> rules;  // Only the pauses of these rules are listed.
  bool with_execs = false;
};

}  // namespace troupe
