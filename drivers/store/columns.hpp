#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "drivers/store/database.hpp"
#include "messages/run.hpp"

// Groups of columns that more than one statement reads.
namespace troupe {

// Runs and attempts have these columns in common.
struct VerdictColumns {
  std::optional<Reason> reason;
  std::optional<std::string> message;
  std::optional<int> exit_code;
  std::optional<int> signal;

  [[nodiscard]] std::optional<Verdict> with(RunState state) const;
};

VerdictColumns columns_of(const std::optional<Verdict>& verdict);

std::string column_of(const std::vector<RefusedHost>& hosts);

// `read_attempt` reads these columns of the table `attempts`, which it knows as `a`.
constexpr std::string_view attempt_columns =
    "a.number, a.node, a.state, a.reason, a.message, a.exit_code, a.signal, a.pid, a.keeper_pid, "
    "a.turns, a.input_tokens, a.output_tokens, a.cache_read_tokens, a.cache_write_tokens, "
    "a.cost_usd, a.estimated, a.refused_hosts, a.started_at, a.ended_at";

void read_attempt(sql::Cursor& cursor, AttemptRecord& attempt);

}  // namespace troupe
