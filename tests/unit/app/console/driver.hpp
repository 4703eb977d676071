#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "app/console/layout/screen.hpp"

namespace troupe::console {

// This fixture drives the model as a session does, and records its effects without carrying them
// out.
class ConsoleTest : public testing::Test {
 protected:
  ConsoleTest() {
    use_utf8();
    press(Code::tab);
  }

  void press(const Key& key) { take(console::press(state, key)); }
  void press(Code code) { press(Key{code}); }
  void receive(Update update) { take(console::receive(state, std::move(update))); }

  void type(std::string_view text) {
    for (const wchar_t glyph : widen(text)) {
      press(glyph == L'\n' ? Key{Code::enter} : Key{Code::glyph, {glyph}});
      if (state.proposal && confirms_tasks) {
        receive(TermsAnswer{state.proposal->number, TaskTerms{"/work"}});
        press(Key{Code::glyph, L"y"});
      }
    }
  }

  [[nodiscard]] std::string screen() const {
    std::string text;
    for (const auto& line : lay_out(state, size).lines) {
      text += line.str() + '\n';
    }
    return text;
  }

  template <class T>
  [[nodiscard]] std::vector<T> asked() const {
    std::vector<T> found;
    for (const auto& effect : effects) {
      if (const auto* wanted = std::get_if<T>(&effect)) {
        found.push_back(*wanted);
      }
    }
    return found;
  }

  State state;
  Size size;
  Effects effects;
  bool confirms_tasks = true;

 private:
  void take(const Effects& more) {
    effects.insert(effects.end(), more.begin(), more.end());
    note_shown(state, lay_out(state, size).viewport);
  }
};

}  // namespace troupe::console
