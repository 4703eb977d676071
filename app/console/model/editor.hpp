#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "app/console/model/key.hpp"

namespace troupe::console {

// One line of input, with its cursor.
class Editor {
 public:
  // Returns false and changes nothing if the line would grow past `max_input`.
  bool press(const Key& key);

  void set(std::string_view text);
  void replace_before_cursor(std::string_view text);

  [[nodiscard]] bool empty() const { return glyphs_.empty(); }
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string before_cursor() const;

 private:
  bool insert(std::wstring_view text);
  void erase(std::size_t from, std::size_t to);
  [[nodiscard]] std::size_t glyph_before() const;
  [[nodiscard]] std::size_t glyph_after() const;
  [[nodiscard]] std::size_t word_before() const;
  [[nodiscard]] std::size_t word_after() const;

  std::wstring glyphs_;
  std::size_t cursor_ = 0;
};

// The lines entered so far, and a walk back through them.
class InputHistory {
 public:
  static constexpr std::size_t capacity = 1000;

  // Adds a line and ends any walk. Returns false for a repeat of the last line.
  bool add(const std::string& line);
  void end_walk() { steps_back_ = 0; }

  // A walk visits the lines that start with what had been typed, and comes back to that.
  void older(Editor& editor);
  void newer(Editor& editor);
  [[nodiscard]] bool is_walking() const { return steps_back_ > 0; }

 private:
  bool visit(std::size_t steps_back, Editor& editor);

  std::vector<std::string> lines_;
  std::size_t steps_back_ = 0;
  std::string draft_;
};

}  // namespace troupe::console
