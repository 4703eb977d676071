// This file lays out the two lines at the top.

#include <algorithm>

#include <fmt/core.h>

#include "app/console/layout/parts.hpp"
#include "app/console/layout/wording.hpp"

namespace troupe::console {
namespace {

// A healthy node answers well within this time.
constexpr auto stale_after = std::chrono::seconds(5);

Text condition_text(const State& state) {
  if (state.down) {
    return Text(" NODE DOWN ").inverted(Tone::bad) + Text(" reconnecting…", Tone::faint);
  }
  if (const auto silence = state.now - state.updated_at; silence > stale_after) {
    return Text(fmt::format(" NO ANSWER FOR {} ", span_text(silence))).inverted(Tone::warning);
  }
  if (!state.status) {
    return {"connecting…", Tone::faint};
  }
  if (state.status->census.paused) {
    return Text(" PAUSED ").inverted(Tone::warning);
  }
  return state.status->node.on_demand ? Text("on demand", Tone::warning)
                                      : Text("active", Tone::good);
}

Text counts_text(const NodeStatus& status) {
  Text text;
  const auto add = [&](RunState state, std::string_view name, Tone tone, bool always) {
    const auto count = status.census.runs.contains(state) ? status.census.runs.at(state) : 0;
    if (count > 0 || always) {
      text += "  " + Text(count_text(count), count > 0 ? tone : Tone::faint) + " " + name;
    }
  };
  add(RunState::running, "running", Tone::accent, true);
  add(RunState::queued, "queued", Tone::strong, true);
  add(RunState::held, "held", Tone::warning, false);
  add(RunState::manual_required, "manual", Tone::warning, false);
  return text;
}

Tone tone_for(double used, double budget) {
  if (used >= budget) {
    return Tone::bad;
  }
  return used >= 0.8 * budget ? Tone::warning : Tone::good;
}

Text spending_text(const NodeStatus& status) {
  const double spent = status.census.today.usd;
  const auto& budget = status.daily_budget.usd;
  if (!budget) {
    return {money_text(spent), Tone::strong};
  }
  return Text(money_text(spent), tone_for(spent, *budget)) + "/" + money_text(*budget);
}

Text starts_text(const NodeStatus& status) {
  const auto starts = status.census.today.starts;
  const auto& budget = status.daily_budget.starts;
  if (!budget) {
    return Text(count_text(starts), Tone::strong) + " starts";
  }
  const auto tone = tone_for(static_cast<double>(starts), static_cast<double>(*budget));
  return Text(count_text(starts), tone) + "/" + count_text(*budget) + " starts";
}

std::string position_text(const State& state, Viewport viewport) {
  if (!state.shows_table()) {
    const int last = std::min(viewport.top + viewport.height, viewport.length);
    return viewport.length > viewport.height ? fmt::format("{}/{}", last, viewport.length) : "";
  }
  const bool more = state.page == Page::inbox ? state.inbox && state.inbox->has_more
                                              : state.page == Page::runs && !state.runs.is_whole();
  return state.items.empty()
             ? ""
             : fmt::format("{}/{}{}", state.place().row + 1, state.items.size(), more ? "+" : "");
}

Text tabs_text(const State& state, bool with_all_titles) {
  constexpr auto titles = std::to_array({"Actors", "Runs", "Triggers", "Nodes", "Output", "Inbox"});
  Text tabs;
  for (std::size_t page = 0; page < titles.size(); ++page) {
    const bool is_shown = static_cast<Page>(page) == state.page;
    auto tab = Text(fmt::format(" F{} ", page + 1), Tone::faint);
    if (is_shown || with_all_titles) {
      tab += Text(titles.at(page)) + " ";
    }
    tabs += is_shown ? tab.inverted(Tone::accent) : tab;
  }
  return tabs;
}

}  // namespace

Text status_line(const State& state, int width) {
  const auto brand = Text(state.is_remote ? " remote " : " troupe ").inverted(Tone::special) + " ";
  if (!state.status || state.down) {
    return brand + condition_text(state);
  }
  const auto& status = *state.status;
  const auto load = condition_text(state) + counts_text(status) + " ";
  const auto name = Text(status.node.name, Tone::strong).cut(20) + "  ";
  const Text today("today ", Tone::faint);
  const auto usd = spending_text(status) + " ";
  const auto both = usd + " " + starts_text(status) + " ";
  // A narrow screen drops the least important parts first.
  const auto least = status.daily_budget.starts ? both : usd;
  for (const auto& [left, right] : {std::pair(brand + name + load, today + both),
                                    std::pair(" " + name + load, today + least)}) {
    if (left.width() + right.width() < width) {
      return spread(left, right, width);
    }
  }
  return spread(" " + load, least, width);
}

Text tab_line(const State& state, Viewport viewport, int width) {
  auto right = Text(position_text(state, viewport), Tone::faint) + " ";
  if (state.read_only) {
    right += Text(" READ-ONLY ").inverted(Tone::warning);
  }
  Text filter;
  if (const auto& words = state.place().filter; state.shows_table() && !words.empty()) {
    filter = Text(" filter ", Tone::faint) + Text(words.text(), Tone::warning) + " ";
  }
  const auto whole = tabs_text(state, true) + filter;
  const bool fits = whole.width() + right.width() <= width;
  return spread(fits ? whole : tabs_text(state, false) + filter, right, width);
}

}  // namespace troupe::console
