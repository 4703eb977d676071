#include "drivers/forges/forgejo/label_history.hpp"

#include <algorithm>
#include <set>

#include "drivers/forges/github/dialect.hpp"

namespace troupe::forges::forgejo {
namespace {

using namespace std::chrono_literals;
using History = std::vector<LabelChange>;
using LabelSet = std::set<std::string>;

constexpr std::size_t max_remembered = 10'000;
constexpr auto one_tick = 1s;  // Times are whole seconds, and an act may fall across two.

// Returns the labels after that many changes. A label that never changed, as on a migrated issue,
// is as in `labels`.
LabelSet labels_after(std::size_t count, const History& history, LabelSet labels) {
  const auto put = [&](const std::string& label, bool present) {
    present ? void(labels.insert(label)) : void(labels.erase(label));
  };
  for (auto index = history.size(); index > count; --index) {
    put(history[index - 1].label, !history[index - 1].added);
  }
  for (std::size_t index = 0; index < count; ++index) {
    put(history[index].label, history[index].added);
  }
  return labels;
}

// Returns how many changes there had been when the delivery was sent, or 0 if none of them is its
// own.
std::size_t end_of_act(const ForgeEvent& event, const History& history, const LabelSet& labels) {
  const auto time = github::time_in(event.identity);
  for (auto count = history.size(); count > 0; --count) {
    const auto& last = history[count - 1];
    // Where all labels are replaced in one call, Gitea sends none.
    if (last.actor == event.actor->id && last.time <= time && last.time >= time - one_tick &&
        (labels.empty() || labels_after(count, history, labels) == labels)) {
      return count;
    }
  }
  return 0;
}

// Adding a label that is already there is delivered too.
bool changed_nothing(const ForgeEvent& event, const History& history, const LabelSet& labels) {
  const auto time = github::time_in(event.identity);
  const auto count = std::ranges::count_if(history, [&](auto& it) { return it.time <= time; });
  return !history.empty() && labels_after(static_cast<std::size_t>(count), history, {}) == labels;
}

}  // namespace

void LabelActs::place(ForgeEvent& event, const History& history) {
  const LabelSet labels(event.labels.begin(), event.labels.end());
  const auto end = end_of_act(event, history, labels);
  if (end == 0) {
    if (changed_nothing(event, history, labels)) {
      event.labels_before = event.labels;
    }
    return;
  }
  const auto& last = history[end - 1];
  const auto act = acts_.try_emplace(last.id, last.id).first->second;
  LabelSet touched{last.label};
  auto begin = end - 1;
  for (; begin > 0; --begin) {
    const auto& change = history[begin - 1];
    if (change.actor != last.actor || change.time < last.time - one_tick ||
        !touched.insert(change.label).second ||
        acts_.try_emplace(change.id, act).first->second != act) {
      break;
    }
  }
  while (acts_.size() > max_remembered) {
    acts_.erase(acts_.begin());
  }
  const auto before = labels_after(begin, history, labels);
  const auto after = labels_after(end, history, labels);
  event.labels_before.emplace(before.begin(), before.end());
  event.labels.assign(after.begin(), after.end());
  event.identity = std::to_string(act);
}

}  // namespace troupe::forges::forgejo
