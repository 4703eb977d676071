// This file tracks which view is on screen, and the user's position in it.

#include <algorithm>

#include <fmt/core.h>

#include "app/console/model/state.hpp"

namespace troupe::console {
namespace {

constexpr std::size_t max_sheets = 8;

// There may be hundreds of sessions, so their supervisor goes below the actors that are always
// there.
std::vector<Item> actor_items(const std::vector<Actor>& actors, const Filter& filter) {
  std::vector<TreeRow> tree_rows;
  for (const auto& actor : actors) {
    if (filter.admits(fmt::format("{} {} {} {}", actor.key(), actor.kind, name_of(actor.state),
                                  actor.detail))) {
      tree_rows.push_back({actor.key(), actor.parent ? actor.key_beside(*actor.parent) : ""});
    }
  }
  std::ranges::stable_partition(tree_rows, [](const TreeRow& tree_row) {
    return name_and_node(tree_row.key).first != "worker-supervisor";
  });
  return as_trees(tree_rows);
}

std::vector<Item> trigger_items(const State& state, const Filter& filter) {
  std::vector<Item> items;
  for (const auto& rule : state.triggers.value_or(std::vector<TriggerSummary>())) {
    if (filter.admits(
            fmt::format("{} {} {} {} {}", rule.id, rule.type, rule.when, rule.work, rule.driver))) {
      items.push_back({rule.id});
    }
  }
  for (const auto& one : state.deliveries) {
    if (filter.admits(fmt::format("{} {} {} {} {} {} {} {} {}", one.id, one.forge.text, one.event,
                                  one.subject, name_of(one.decision), name_text(one.reason),
                                  one.message, one.trigger.value_or(""), id_text(one.run)))) {
      items.push_back({key_of(one)});
    }
  }
  return items;
}

std::vector<Item> inbox_items(const Inbox& inbox, const Filter& filter) {
  std::vector<Item> items;
  for (const auto& item : inbox.items) {
    const auto about = item.run ? item.run->title + ' ' + place_text(*item.run) : "";
    if (filter.admits(
            fmt::format("{} {} {} {}", inbox_key(item), name_of(item.kind), about, item.message))) {
      items.push_back({inbox_key(item)});
    }
  }
  return items;
}

std::vector<Item> items_of(const State& state) {
  const Filter filter(state.place().filter.text());
  std::vector<Item> items;
  switch (state.page) {
    case Page::actors: return actor_items(state.tree.actors, filter);
    case Page::runs: return state.runs.items();
    case Page::inbox: return state.inbox ? inbox_items(*state.inbox, filter) : items;
    case Page::triggers: return trigger_items(state, filter);
    case Page::nodes:
      for (const auto& member : state.members) {
        if (filter.admits(fmt::format("{} {}", member.name, name_of(member.state)))) {
          items.push_back({member.name});
        }
      }
      break;
    case Page::output: break;
  }
  return items;
}

int within(int row, int count) { return std::max(std::min(row, count - 1), 0); }

template <class Fact>
const Fact* find_in(const std::vector<Fact>& facts, std::string_view key, auto projection) {
  const auto found = std::ranges::find(facts, key, projection);
  return found == facts.end() ? nullptr : &*found;
}

}  // namespace

const Actor* State::actor(std::string_view key) const {
  return find_in(tree.actors, key, &Actor::key);
}

const InboxItem* State::inbox_item(std::string_view key) const {
  return inbox ? find_in(inbox->items, key, inbox_key) : nullptr;
}

const TriggerSummary* State::trigger(std::string_view id) const {
  return triggers ? find_in(*triggers, id, &TriggerSummary::id) : nullptr;
}

const Delivery* State::delivery(std::string_view key) const {
  return find_in(deliveries, key, key_of);
}

void go_to(State& state, Page page) {
  state.page = page;
  state.sheets.clear();
  state.poll_error.clear();
  state.scroll().follows = page == Page::output;
  relist(state);
}

void open(State& state, Sheet sheet) {
  if (state.sheets.size() == max_sheets) {
    state.sheets.erase(state.sheets.begin());
  }
  if (sheet.kind == Sheet::Kind::actor) {
    state.trace.clear();
  }
  if (sheet.kind == Sheet::Kind::diff) {
    state.diff.reset();
  }
  const Scroll scroll{.follows = sheet.kind == Sheet::Kind::activity};
  state.sheets.emplace_back(std::move(sheet), scroll);
  state.poll_error.clear();
  state.keyboard = Keyboard::view;
}

void close_sheet(State& state) {
  state.sheets.pop_back();
  state.poll_error.clear();
}

void move_by(State& state, int rows) {
  if (!state.shows_table()) {
    auto& scroll = state.scroll();
    const int last = std::max(state.viewport.length - state.viewport.height, 0);
    scroll.top = std::clamp((scroll.follows ? last : scroll.top) + rows, 0, last);
    scroll.follows = scroll.top == last && (rows > 0 || scroll.follows);
  } else if (!state.items.empty()) {
    auto& place = state.place();
    place.row = within(place.row + rows, static_cast<int>(state.items.size()));
    place.selected = state.items[static_cast<std::size_t>(place.row)].key;
  }
}

void apply_filter(State& state) {
  auto& place = state.place();
  place.selected.clear();
  place.row = 0;
  if (state.page == Page::runs) {
    state.runs.set_filter(place.filter.text());
  }
  relist(state);
}

// The selection follows its row. If the row has gone, the selection keeps its place on the screen.
void relist(State& state) {
  state.items = items_of(state);
  auto& place = state.place();
  const auto found = std::ranges::find(state.items, place.selected, &Item::key);
  place.row = found != state.items.end() ? static_cast<int>(found - state.items.begin())
                                         : within(place.row, static_cast<int>(state.items.size()));
}

void note_shown(State& state, Viewport viewport) {
  state.viewport = viewport;
  state.scroll().top = viewport.top;
}

const InboxItem* selected_inbox_item(const State& state) {
  const auto* sheet = state.sheet();
  const bool is_shown =
      sheet != nullptr ? sheet->kind == Sheet::Kind::inbox_item : state.page == Page::inbox;
  return is_shown ? state.inbox_item(subject_of(state)) : nullptr;
}

const RunRecord* known_run(const State& state, const std::string& id) {
  if (state.sheet() != nullptr && state.detail && state.detail->run.id.text.starts_with(id)) {
    return &state.detail->run;
  }
  if (const auto* item = state.inbox_item(id);
      state.page == Page::inbox && item != nullptr && item->run) {
    return &*item->run;
  }
  const auto found = state.runs.known().find(id);
  return found == state.runs.known().end() ? nullptr : &found->second;
}

std::string subject_of(const State& state) {
  if (const auto* sheet = state.sheet()) {
    return sheet->subject;
  }
  return state.items.empty() ? "" : state.items[static_cast<std::size_t>(state.place().row)].key;
}

}  // namespace troupe::console
