// This file lays out what was typed, and the answers to it.

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "app/console/layout/parts.hpp"
#include "app/console/layout/wording.hpp"

namespace troupe::console {
namespace {

std::string node_for(const Input& input, const State& state) {
  if (!input.node.empty()) {
    return input.node;
  }
  return state.status ? state.status->node.name : "the node";
}

Text echo_of(const Input& input, const State& state, int width) {
  return (prompt_for(input, state) + Text(input.line, Tone::strong)).cut(width);
}

Lines entry_lines(const Entry& entry, const State& state, int width) {
  Lines lines;
  if (entry.input) {
    lines.push_back(echo_of(*entry.input, state, width));
  }
  const auto& [output, verdict, good] = entry.answer;
  add_paragraph(lines, "   ", output, Tone::plain, width);
  const auto mark = good ? Text("✓ ", Tone::good) : Text("✗ ", Tone::bad);
  add_paragraph(lines, (entry.input ? "   " : " ") + mark, verdict, good ? Tone::faint : Tone::bad,
                width);
  return lines;
}

Text progress_of(const Exchange& exchange, const State& state, int width) {
  constexpr auto frames = std::to_array({"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"});
  const auto taken = state.now - exchange.since;
  const auto frame = static_cast<std::size_t>(taken.count() / 100) % frames.size();
  std::string what = exchange.input.kind == InputKind::task ? "" : "running…";
  if (exchange.input.kind == InputKind::remote) {
    what = fmt::format("running on {}…", node_for(exchange.input, state));
  }
  what = exchange.cancelling ? "cancelling… Esc again stops waiting." : what;
  const auto line = Text(fmt::format("   {} {}", frames.at(frame), what), Tone::accent) +
                    Text((what.empty() ? "" : " ") + exchange.progress.status, Tone::faint);
  return spread(line, {' ' + span_text(taken) + ' ', Tone::faint}, width);
}

}  // namespace

Text prompt_for(const Input& input, const State& state) {
  switch (input.kind) {
    case InputKind::local: return {" local › ", Tone::warning};
    case InputKind::remote:
      return Text(" remote " + node_for(input, state), Tone::special).cut(28) +
             Text(" › ", Tone::special);
    case InputKind::command: return {" command › ", Tone::good};
    case InputKind::task: break;
  }
  return {" task › ", Tone::accent};
}

Lines transcript_lines(const State& state, std::size_t limit, int width) {
  Lines backwards;
  const auto add = [&](const Entry& entry) {
    auto lines = entry_lines(entry, state, width);
    std::ranges::move(lines | std::views::reverse, std::back_inserter(backwards));
  };
  if (const auto& shell = state.conversation.shell()) {
    add({shell->input, {shell->progress.output}});
  }
  const auto& entries = state.conversation.entries();
  for (auto entry = entries.rbegin(); entry != entries.rend() && backwards.size() < limit;
       ++entry) {
    add(*entry);
  }
  backwards.resize(std::min(backwards.size(), limit));
  std::ranges::reverse(backwards);
  return backwards;
}

Lines pending_lines(const State& state, int width) {
  constexpr std::size_t shown = 4;
  const auto& conversation = state.conversation;
  Lines lines;
  if (const auto& shell = conversation.shell()) {
    lines.push_back(progress_of(*shell, state, width));
  }
  if (const auto& task = conversation.task()) {
    lines.push_back(echo_of(task->input, state, width));
    lines.push_back(progress_of(*task, state, width));
  }
  // The last lines of the queue are shown, since Up takes back from its end.
  const auto& waiting = conversation.waiting();
  const auto hidden = waiting.size() > shown ? waiting.size() - shown + 1 : 0;
  if (hidden > 0) {
    lines.emplace_back(fmt::format(" queued 1 to {} …", hidden), Tone::faint);
  }
  for (auto at = hidden; at < waiting.size(); ++at) {
    lines.push_back(Text(fmt::format(" queued {} › ", at + 1), Tone::faint) +
                    waiting[at].input.line);
  }
  return lines;
}

std::string exit_notes(const State& state) {
  std::string text;
  if (const auto& task = state.conversation.task(); task && !task->cancelling) {
    const auto& run = task->progress.run;
    text = run.empty() ? "the task may not have been stored; see `troupe runs`\n"
                       : fmt::format("run {0} goes on; see `troupe wait {0}`\n", run);
  }
  for (const auto& item : state.conversation.waiting()) {
    text += "not run: " + Text(item.input.line).str() + '\n';
  }
  return text;
}

}  // namespace troupe::console
