#include "app/console/model/conversation.hpp"

#include <algorithm>

#include "app/text/text.hpp"

namespace troupe::console {
namespace {

constexpr std::size_t max_entries = 500;
constexpr std::size_t max_kept_bytes = 4 * max_output;

bool is_shell(const Conversation::Waiting& item) { return item.input.kind != InputKind::task; }

std::size_t bytes_in(const std::deque<Entry>& entries) {
  std::size_t bytes = 0;
  for (const auto& [input, answer] : entries) {
    bytes += (input ? input->line.size() : 0) + answer.output.size() + answer.verdict.size();
  }
  return bytes;
}

}  // namespace

Input classify(std::string_view line) {
  line = trimmed(line);
  const auto as = [&](InputKind kind, std::size_t sign) {
    return Input{kind, std::string(line), std::string(trimmed(line.substr(sign)))};
  };
  if (line.starts_with("!!")) {
    return as(InputKind::remote, 2);
  }
  if (line.starts_with('!')) {
    return as(InputKind::local, 1);
  }
  return line.starts_with('/') ? as(InputKind::command, 1) : as(InputKind::task, 0);
}

Effects Conversation::submit(Input input, Instant now) {
  waiting_.push_back({std::move(input), task_.has_value()});
  return drain(now);
}

Effects Conversation::end(Ended ended, Instant now) {
  auto& answer = ended.answer;
  if (answer.output.size() > max_output) {
    answer.output = "[the start is left out]\n" + std::string(tail_of(answer.output, max_output));
  }
  if (ended.exchange == 0) {
    record({.answer = std::move(answer)});
  } else if (auto* slot = find(ended.exchange)) {
    record({(*slot)->input, std::move(answer)});
    slot->reset();
  }
  return drain(now);
}

void Conversation::advance(Progress progress) {
  if (auto* slot = find(progress.exchange)) {
    (*slot)->progress = std::move(progress);
  }
}

Effects Conversation::cancel(Instant now) {
  auto& slot = shell_ ? shell_ : task_;
  if (!slot) {
    return {};
  }
  if (!std::exchange(slot->cancelling, true)) {
    return {Cancel{slot->id}};
  }
  return end({slot->id, {slot->progress.output, "no longer waiting; it may go on", false}}, now);
}

std::string Conversation::take_back() {
  auto line = std::move(waiting_.back().input.line);
  waiting_.pop_back();
  return line;
}

std::optional<Exchange>* Conversation::find(int id) {
  for (auto* slot : {&task_, &shell_}) {
    if (*slot && (*slot)->id == id) {
      return slot;
    }
  }
  return nullptr;
}

std::deque<Conversation::Waiting>::iterator Conversation::next() {
  if (shell_ || !task_) {
    return shell_ ? waiting_.end() : waiting_.begin();
  }
  const auto first = std::ranges::find_if(waiting_, is_shell);
  const bool may_start = first != waiting_.end() && (first == waiting_.begin() || first->overtakes);
  return may_start ? first : waiting_.end();
}

Effects Conversation::drain(Instant now) {
  Effects effects;
  for (auto item = next(); item != waiting_.end(); item = next()) {
    (is_shell(*item) ? shell_ : task_) = Exchange{++last_id_, item->input, now};
    effects.emplace_back(Begin{last_id_, item->input});
    waiting_.erase(item);
  }
  return effects;
}

void Conversation::record(Entry entry) {
  entries_.push_back(std::move(entry));
  while (entries_.size() > max_entries ||
         (entries_.size() > 1 && bytes_in(entries_) > max_kept_bytes)) {
    entries_.pop_front();
  }
}

}  // namespace troupe::console
