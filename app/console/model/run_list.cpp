#include "app/console/model/run_list.hpp"

#include <algorithm>
#include <cwctype>
#include <iterator>
#include <sstream>
#include <tuple>

#include <fmt/format.h>

#include "app/text/text.hpp"

namespace troupe::console {
namespace {

std::string lowered(std::string_view text) {
  auto glyphs = widen(text);
  for (auto& glyph : glyphs) {
    glyph = static_cast<wchar_t>(std::towlower(static_cast<std::wint_t>(glyph)));
  }
  return narrow(glyphs);
}

using Offspring = std::map<std::string_view, std::vector<const TreeRow*>>;

void add_offspring(const Offspring& offspring, const std::string& parent, const std::string& indent,
                   std::vector<Item>& items) {
  const auto found = offspring.find(parent);
  if (found == offspring.end()) {
    return;
  }
  for (const auto* tree_row : found->second) {
    const bool last = tree_row == found->second.back();
    items.push_back({tree_row->key, indent + (last ? "└─ " : "├─ ")});
    add_offspring(offspring, tree_row->key, indent + (last ? "   " : "│  "), items);
  }
}

enum class Urgency : std::uint8_t { at_work, waiting, over };

Urgency urgency_of(const RunRecord& run) {
  if (!is_live(run)) {
    return Urgency::over;
  }
  const auto state = run.state;
  return state == RunState::running || has_ended(state) ? Urgency::at_work : Urgency::waiting;
}

}  // namespace

Filter::Filter(std::string_view text) {
  std::istringstream words{std::string(text)};
  words_.assign(std::istream_iterator<std::string>(words), {});
}

bool Filter::admits(std::string_view row) const {
  const auto text = words_.empty() ? "" : lowered(row);
  return std::ranges::all_of(words_, [&](const std::string& word) {
    return text.find(lowered(word)) != std::string::npos;
  });
}

std::string Filter::take_state() {
  const auto word = std::ranges::find_if(words_, [](const std::string& name) {
    return lowered(name) == "open" || from_name<RunState>(lowered(name));
  });
  if (word == words_.end()) {
    return "";
  }
  auto state = lowered(*word);
  words_.erase(word);
  return state;
}

std::string Filter::text() const { return fmt::to_string(fmt::join(words_, " ")); }

std::vector<Item> as_trees(const std::vector<TreeRow>& tree_rows) {
  std::set<std::string_view> listed;
  Offspring offspring;
  for (const auto& tree_row : tree_rows) {
    listed.insert(tree_row.key);
    offspring[tree_row.parent].push_back(&tree_row);
  }
  std::vector<Item> items;
  for (const auto& tree_row : tree_rows) {
    if (!listed.contains(tree_row.parent)) {
      items.push_back({tree_row.key});
      add_offspring(offspring, tree_row.key, "", items);
    }
  }
  return items;
}

void RunList::set_filter(std::string_view text) {
  Filter filter(text);
  auto state = filter.take_state();
  if (state != state_ || filter.text() != search_) {
    state_ = std::move(state);
    search_ = filter.text();
    loaded_ = false;
    newest_.clear();
    start_over({});
  }
}

void RunList::take(const LiveRuns& live) {
  if (live.state != state_ || live.search != search_) {
    return;
  }
  const auto& newest = live.newest.runs;
  const bool joins_on = std::ranges::any_of(
      newest, [&](const RunRecord& run) { return newest_.contains(run.id.text); });
  if (!joins_on || live.newest.last || runs_.size() > 2 * capacity) {
    start_over(live.newest);
  }

  loaded_ = true;
  newest_.clear();
  for (const auto& run : newest) {
    newest_.insert(run.id.text);
  }
  for (const auto* runs : {&newest, &live.others}) {
    for (const auto& run : *runs) {
      runs_.erase(run.id.text);
      if (admits(run)) {
        runs_.emplace(run.id.text, run);
      }
    }
  }
}

void RunList::take(const OlderRuns& older) {
  if (older.request != next_) {
    return;
  }
  for (const auto& run : older.page.runs) {
    if (admits(run)) {
      runs_.insert_or_assign(run.id.text, run);
    }
    next_.before = run.id.text;
  }

  whole_ = older.page.last;
}

void RunList::start_over(const RunPage& newest) {
  runs_.clear();
  next_ = {newest.runs.empty() ? "" : newest.runs.back().id.text, next_.listing + 1};

  whole_ = newest.last;
}

// The node has picked the runs, but one that is followed may leave its state afterwards.
bool RunList::admits(const RunRecord& run) const {
  return state_.empty() || state_ == name_of(run.state) ||
         (state_ == "open" && !has_ended(run.state));
}

std::vector<Item> RunList::items() const {
  // A family's members follow it in the order of their work.
  const auto rank = [&](const RunRecord* run) {
    const bool member = runs_.contains(id_text(run->lineage.parent));
    const auto age = run->created_at.time_since_epoch();
    return std::tuple(member, member ? Urgency::over : urgency_of(*run), member ? age : -age);
  };
  std::vector<const RunRecord*> order;
  for (const auto& [id, run] : runs_) {
    order.push_back(&run);
  }
  std::ranges::stable_sort(order, {}, rank);
  std::vector<TreeRow> tree_rows;
  tree_rows.reserve(order.size());
  for (const auto* run : order) {
    tree_rows.push_back({run->id.text, id_text(run->lineage.parent)});
  }
  return as_trees(tree_rows);
}

bool RunList::is_straggler(const std::string& id) const {
  const auto run = runs_.find(id);
  return run != runs_.end() && is_live(run->second) && !newest_.contains(id);
}

std::optional<Older> RunList::older() const {
  const bool more = loaded_ && !whole_ && runs_.size() < capacity;
  return more ? std::optional(next_) : std::nullopt;
}

}  // namespace troupe::console
