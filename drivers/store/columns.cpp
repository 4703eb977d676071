#include "drivers/store/columns.hpp"

#include "messages/text/strings.hpp"

namespace troupe {

std::optional<Verdict> VerdictColumns::with(RunState state) const {
  if (!reason) {
    return std::nullopt;
  }
  return Verdict{state, *reason, message.value_or(""), exit_code, signal};
}

VerdictColumns columns_of(const std::optional<Verdict>& verdict) {
  if (!verdict) {
    return {};
  }
  return {verdict->reason, verdict->message, verdict->exit_code, verdict->signal};
}

std::string column_of(const std::vector<RefusedHost>& hosts) {
  std::string words;
  for (const auto& host : hosts) {
    words += (words.empty() ? "" : " ") + as_word(host);
  }
  return words;
}

void read_attempt(sql::Cursor& cursor, AttemptRecord& attempt) {
  auto& usage = attempt.usage;
  VerdictColumns end;
  std::optional<int> pid;
  std::optional<int> keeper_pid;
  std::string hosts;
  cursor.read(attempt.number, attempt.node, attempt.state, end.reason, end.message, end.exit_code,
              end.signal, pid, keeper_pid, usage.turns, usage.input_tokens, usage.output_tokens,
              usage.cache_read_tokens, usage.cache_write_tokens, usage.cost_usd, usage.estimated,
              hosts, attempt.started_at, attempt.ended_at);
  for (const auto host : reading::split(hosts, ' ')) {
    if (!host.empty()) {
      attempt.refused_hosts.push_back(refusal_from_word(host));
    }
  }
  attempt.verdict = end.with(attempt.state);
  // A running attempt has no verdict, so its message is free to say what it waits for.
  attempt.waiting = attempt.verdict ? "" : end.message.value_or("");
  if (pid && keeper_pid) {
    attempt.pids = Pids{*pid, *keeper_pid};
  }
}

}  // namespace troupe
