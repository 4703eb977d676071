#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "app/console/layout/screen.hpp"
#include "app/console/model/key.hpp"
#include "messages/failure.hpp"

struct screen;  // NOLINT(readability-identifier-naming): ncurses's

namespace troupe::console {

// Owns the terminal on standard input and output for its lifetime. Only this class uses ncurses.
class Terminal {
 public:
  static Result<std::unique_ptr<Terminal>> take_over();

  explicit Terminal(::screen* screen);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  [[nodiscard]] Size size() const;
  void draw(const Screen& screen) const;

  // Returns the keys that have arrived, without waiting.
  std::vector<Key> read_keys();

 private:
  using Clock = std::chrono::steady_clock;

  void add_to_paste(wchar_t glyph);

  ::screen* screen_;
  bool coloured_ = false;
  std::optional<Key> paste_;
  Clock::time_point last_input_;
};

}  // namespace troupe::console
