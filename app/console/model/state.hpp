#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/console/model/conversation.hpp"
#include "app/console/model/editor.hpp"
#include "app/console/model/run_list.hpp"

// The console's whole state is one value. Keys and updates change it and return effects, and the
// layout only reads it.
namespace troupe::console {

enum class Page : std::uint8_t { actors, runs, triggers, nodes, output, inbox };
constexpr int page_count = 6;

// A view of details that covers a page.
struct Sheet {
  enum class Kind : std::uint8_t { actor, run, activity, diff, delivery, inbox_item, help };
  Kind kind = Kind::help;
  std::string subject;
};

enum class Keyboard : std::uint8_t { input, view, filter };

struct Scroll {
  int top = 0;
  bool follows = false;  // The view stays at the end as the text grows.
};

// The user's position on one page.
struct PagePosition {
  std::string selected;  // An empty key selects whichever row is first.
  int row = 0;
  Scroll scroll;
  Editor filter;
};

// The visible part of the view, as it was last laid out.
struct Viewport {
  int top = 0;
  int height = 1;
  int length = 0;
};

struct Question {
  std::string text;
  Effect if_yes;
};

// A task costs money, so it waits here until the user has seen its terms and said yes.
struct Proposal {
  int number = 0;
  Input input;
  bool is_private = false;         // The line began with a space.
  std::optional<TaskTerms> terms;  // These are missing until the node has told them.
};

struct State {
  bool read_only = false;
  bool is_remote = false;
  std::string
      place_name;  // This names the project or the URL, as in "at https://troupe.example.com".
  Instant now;

  std::optional<NodeStatus> status;  // The last status is kept while the node is down.
  Instant updated_at;
  std::optional<NodeDown> down;
  std::string poll_error;
  ActorList tree;
  std::deque<TraceEntry> trace;  // Newest first.
  RunList runs;
  std::optional<OpenedRun> detail;
  std::optional<RunDiff> diff;
  std::optional<Inbox> inbox;
  std::optional<std::vector<TriggerSummary>> triggers;
  std::vector<Delivery> deliveries;  // Newest first.
  std::vector<NodeSummary> members;
  std::string target;  // The node for `!!`. Empty for the console's own.

  Page page = Page::actors;
  std::array<PagePosition, page_count> places;
  std::vector<Item> items;                       // The rows of the page.
  std::vector<std::pair<Sheet, Scroll>> sheets;  // The last is on top.
  Viewport viewport;

  Keyboard keyboard = Keyboard::view;
  bool has_only_had_letters = true;  // The user may not have seen that the view has the keyboard.
  Instant last_key_at;
  std::optional<Instant> quits_at;  // A `q` waits until then, since it may begin a word.
  Instant ignores_letters_until;    // This applies only in a view.
  Editor input;
  InputHistory history;
  std::vector<std::string> candidates;  // These are the matches of an ambiguous completion.
  std::optional<Question> question;
  std::optional<Proposal> proposal;
  int proposals = 0;
  Conversation conversation;

  PagePosition& place() { return places.at(static_cast<std::size_t>(page)); }
  [[nodiscard]] const PagePosition& place() const {
    return places.at(static_cast<std::size_t>(page));
  }
  [[nodiscard]] const Sheet* sheet() const {
    return sheets.empty() ? nullptr : &sheets.back().first;
  }
  Scroll& scroll() { return sheets.empty() ? place().scroll : sheets.back().second; }
  [[nodiscard]] Scroll scroll() const {
    return sheets.empty() ? place().scroll : sheets.back().second;
  }
  [[nodiscard]] bool shows_table() const { return sheets.empty() && page != Page::output; }
  [[nodiscard]] bool ignores_letters() const { return now < ignores_letters_until; }
  [[nodiscard]] const Actor* actor(std::string_view key) const;
  [[nodiscard]] const InboxItem* inbox_item(std::string_view key) const;
  [[nodiscard]] const TriggerSummary* trigger(std::string_view id) const;
  [[nodiscard]] const Delivery* delivery(std::string_view key) const;
};

// keys.cpp
[[nodiscard]] Effects press(State& state, const Key& key);
// Returns the effects that have become due by `state.now`.
[[nodiscard]] Effects pass_time(State& state);

// subject_keys.cpp: the keys that act on the selected row, or on the open sheet.
void press_on_subject(State& state, const Key& key);

// updates.cpp
[[nodiscard]] Effects receive(State& state, Update update);
Watch watch(const State& state);

// navigation.cpp
void go_to(State& state, Page page);
void open(State& state, Sheet sheet);
void close_sheet(State& state);
void move_by(State& state, int rows);
void apply_filter(State& state);
void relist(State& state);
void note_shown(State& state, Viewport viewport);

// Returns the actor, run, rule, delivery or node that keys act on, or an empty text.
std::string subject_of(const State& state);

// Returns null unless keys act on an item of the inbox.
const InboxItem* selected_inbox_item(const State& state);

// Returns the run's record as the present view has it, or null.
const RunRecord* known_run(const State& state, const std::string& id);

}  // namespace troupe::console
