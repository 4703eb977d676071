// This file says what a key does to the selected row, or to the subject of the open sheet.

#include <algorithm>

#include <fmt/format.h>

#include "app/console/model/commands.hpp"
#include "app/console/model/state.hpp"

namespace troupe::console {
namespace {

void ask(State& state, std::string_view action, Verb verb, const std::string& subject) {
  if (may_change(state)) {
    const auto* run = known_run(state, subject);
    const auto work = run != nullptr ? work_or_title(*run) : "";
    state.question = {
        fmt::format("{} {}{}?", action, subject, work.empty() ? "" : " (" + work + ')'),
        Control{verb, subject}};
  }
}

wchar_t letter_of(const Key& key) { return key.code == Code::glyph ? key.text.front() : L' '; }

// A worker session is named worker-RUN-ATTEMPT.
std::string run_of_session(const std::string& name) {
  const auto start = name.find('-') + 1;
  return name.substr(start, name.rfind('-') - start);
}

void actor_key(State& state, const Key& key, const std::string& name) {
  const auto* actor = state.actor(name);
  if (key.code == Code::enter && state.shows_table()) {
    open(state, {Sheet::Kind::actor, name});
  } else if (key.is(L'o') && actor != nullptr && actor->is_session()) {
    open(state, {Sheet::Kind::run, run_of_session(actor->name)});
  } else if (key.is(L'x')) {
    ask(state, "Kill the actor", Verb::kill, name);
  }
}

void open_once(State& state, Sheet::Kind kind, const std::string& subject) {
  if (state.sheet() == nullptr || state.sheet()->kind != kind) {
    open(state, {kind, subject});
  }
}

// The user adds the words, and Enter sends them.
void begin_continuing(State& state, const std::string& id) {
  if (!may_change(state)) {
    return;
  }
  if (state.input.empty()) {
    state.input.set("/continue " + id + ' ');
  }
  state.keyboard = Keyboard::input;
}

void run_key(State& state, const Key& key, const std::string& id) {
  if (key.code == Code::enter && state.shows_table()) {
    open(state, {Sheet::Kind::run, id});
  }
  const auto* run = known_run(state, id);
  const bool is_manual = run != nullptr && run->state == RunState::manual_required;
  switch (letter_of(key)) {
    case L'l': open_once(state, Sheet::Kind::activity, id); break;
    case L'd': open_once(state, Sheet::Kind::diff, id); break;
    case L'>': begin_continuing(state, id); break;
    case L'c': ask(state, "Cancel run", Verb::cancel, id); break;
    case L'r': ask(state, "Retry run", Verb::retry, id); break;
    case L'a':
      is_manual ? ask(state, "Mark as completed the manual run", Verb::collect, id)
                : ask(state, "Apply the changes of run", Verb::apply, id);
      break;
    case L'u': ask(state, "Undo the changes of run", Verb::undo, id); break;
    case L'x':
      if (state.page == Page::inbox) {
        ask(state, "Dismiss run", Verb::dismiss, id);
      }
      break;
    default: break;
  }
}

// An exec's sheet opens with the question, since a row may show only the start of its command.
void inbox_item_key(State& state, const Key& key, const InboxItem& item) {
  if (item.run) {
    run_key(state, key, item.run->id.text);
    return;
  }
  if (key.code == Code::enter || (item.exec && key.is(L'a'))) {
    open_once(state, Sheet::Kind::inbox_item, inbox_key(item));
  }
  if (item.exec && key.is(L'a')) {
    ask(state, "Approve the exec", Verb::approve, item.exec->request.id);
  } else if (item.exec && key.is(L'x')) {
    ask(state, "Deny the exec", Verb::deny, item.exec->request.id);
  } else if (item.trigger && key.is(L'r')) {
    ask(state, "Resume the rule", Verb::resume, *item.trigger);
  }
}

void delivery_key(State& state, const Key& key, const Delivery& delivery) {
  if (key.code == Code::enter && state.shows_table()) {
    open(state, {Sheet::Kind::delivery, key_of(delivery)});
  } else if (key.is(L'o') && delivery.run) {
    open(state, {Sheet::Kind::run, delivery.run->text});
  }
}

void trigger_key(State& state, const Key& key, const std::string& id) {
  if (key.code == Code::enter) {
    go_to(state, Page::runs);
    state.place().filter.set(id);
    apply_filter(state);
  } else if (key.is(L'r')) {
    ask(state, "Fire the rule", Verb::fire, id);
  }
}

}  // namespace

void press_on_subject(State& state, const Key& key) {
  const auto subject = subject_of(state);
  if (subject.empty()) {
    return;
  }
  const auto* sheet = state.sheet();
  if (const auto* delivery = state.delivery(subject)) {
    delivery_key(state, key, *delivery);
  } else if (const auto* item = selected_inbox_item(state)) {
    inbox_item_key(state, key, *item);
  } else if (sheet != nullptr) {
    if (sheet->kind != Sheet::Kind::inbox_item) {
      (sheet->kind == Sheet::Kind::actor ? actor_key : run_key)(state, key, subject);
    }
  } else if (state.page == Page::actors) {
    actor_key(state, key, subject);
  } else if (state.page == Page::runs) {
    run_key(state, key, subject);
  } else if (state.page == Page::triggers) {
    trigger_key(state, key, subject);
  } else if (state.page == Page::nodes && key.code == Code::enter) {
    state.target = subject;
  }
}

}  // namespace troupe::console
