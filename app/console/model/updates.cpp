// This file decides what the console polls, and applies the updates that arrive.

#include <algorithm>

#include "app/console/model/commands.hpp"
#include "app/console/model/state.hpp"

namespace troupe::console {
namespace {

constexpr std::size_t max_trace = 500;
constexpr int look_ahead = 100;  // This many rows below the selection are kept loaded.

Watch::Focus focus_of(const State& state) {
  if (const auto* sheet = state.sheet()) {
    switch (sheet->kind) {
      case Sheet::Kind::actor: return {Topic::actor, sheet->subject};
      case Sheet::Kind::run:
      case Sheet::Kind::activity: return {Topic::run, sheet->subject};
      case Sheet::Kind::diff: return {Topic::diff, sheet->subject};
      case Sheet::Kind::inbox_item: return {Topic::inbox};
      case Sheet::Kind::delivery: return {Topic::triggers};
      case Sheet::Kind::help: return {};
    }
  }
  switch (state.page) {
    case Page::actors: return {Topic::actors};
    case Page::runs: return {Topic::runs, state.runs.state(), state.runs.search()};
    case Page::inbox: return {Topic::inbox};
    case Page::triggers: return {Topic::triggers};
    case Page::nodes: return {Topic::nodes};
    case Page::output: break;
  }
  return {};
}

// The rates leave out the messages that polling causes: one to every actor, and for the inspector
// also each actor's answer and the timeout that follows it.
void add_rates(ActorList& seen, const State& state) {
  const std::chrono::duration<double> passed = seen.at - state.tree.at;
  for (auto& actor : seen.actors) {
    if (const auto* before = state.actor(actor.key()); before != nullptr && passed.count() > 0) {
      const auto own = actor.kind == "inspector"
                           ? 2 * std::ranges::count(seen.actors, actor.node, &Actor::node) + 2
                           : 1;
      const auto count = std::max<std::int64_t>(actor.handled - before->handled - own, 0);
      actor.rate = static_cast<double>(count) / passed.count();
    }
  }
}

struct UpdateHandler {
  State& state;
  Effects effects;

  void operator()(NodeStatus& status) {
    state.status = std::move(status);
    state.updated_at = state.now;
    state.down.reset();
  }

  void operator()(NodeDown& down) { state.down = std::move(down); }

  void operator()(PollError& poll_error) {
    if (poll_error.focus == focus_of(state)) {
      state.poll_error = std::move(poll_error.message);
    }
  }

  void operator()(ActorList& seen) {
    add_rates(seen, state);
    state.tree = std::move(seen);
    refresh();
  }

  void operator()(Trace& trace) {
    if (focus_of(state) == Watch::Focus{Topic::actor, trace.actor}) {
      state.trace.insert(state.trace.begin(), trace.entries.rbegin(), trace.entries.rend());
      state.trace.resize(std::min(state.trace.size(), max_trace));
    }
  }

  void operator()(LiveRuns& live) {
    state.runs.take(live);
    refresh();
  }

  void operator()(OlderRuns& older) {
    state.runs.take(older);
    refresh();
  }

  void operator()(OpenedRun& detail) {
    state.detail = std::move(detail);
    state.poll_error.clear();
  }

  void operator()(std::vector<TriggerSummary>& triggers) {
    state.triggers = std::move(triggers);
    refresh();
  }

  // A delivery whose sheet is open stays in the list, even after newer ones have pushed it out.
  void operator()(std::vector<Delivery>& deliveries) {
    for (const auto& [sheet, scroll] : state.sheets) {
      const auto* read = state.delivery(sheet.subject);
      if (read != nullptr && std::ranges::count(deliveries, sheet.subject, key_of) == 0) {
        deliveries.push_back(*read);
      }
    }
    state.deliveries = std::move(deliveries);
    refresh();
  }

  void operator()(std::vector<NodeSummary>& members) {
    state.members = std::move(members);
    refresh();
  }

  void operator()(Inbox& inbox) {
    state.inbox = std::move(inbox);
    refresh();
  }

  void operator()(RunDiff& diff) {
    state.diff = std::move(diff);
    state.poll_error.clear();
  }

  void operator()(TermsAnswer& answer) { take_terms(state, std::move(answer)); }

  void operator()(Progress& progress) { state.conversation.advance(std::move(progress)); }
  void operator()(Ended& ended) { effects = state.conversation.end(std::move(ended), state.now); }
  void operator()(Paths& paths) { complete_path(state, paths); }

  void refresh() {
    state.poll_error.clear();
    relist(state);
  }
};

}  // namespace

Effects receive(State& state, Update update) {
  UpdateHandler handler{state};
  std::visit(handler, update);
  return std::move(handler.effects);
}

Watch watch(const State& state) {
  Watch wanted{focus_of(state)};
  if (wanted.focus.topic != Topic::runs) {
    return wanted;
  }
  const int count = static_cast<int>(state.items.size());
  if (state.place().row + look_ahead > count) {
    wanted.older = state.runs.older();
  }
  const int end = std::min(state.viewport.top + state.viewport.height, count);
  for (int row = state.viewport.top; row < end; ++row) {
    if (const auto& id = state.items[static_cast<std::size_t>(row)].key;
        state.runs.is_straggler(id)) {
      wanted.stragglers.push_back(id);
    }
  }
  return wanted;
}

}  // namespace troupe::console
