#include "app/console/model/editor.hpp"

#include <algorithm>
#include <cwchar>
#include <cwctype>

#include "app/text/text.hpp"

namespace troupe::console {
namespace {

bool is_blank(wchar_t glyph) { return std::iswspace(static_cast<std::wint_t>(glyph)) != 0; }

// The cursor moves over an accent, and erases it, together with its letter.
bool is_attached(wchar_t glyph) { return ::wcwidth(glyph) == 0; }

// A terminal pastes a line break as CR. Other control characters have no place in a line.
std::wstring as_typed(std::wstring_view text) {
  std::wstring typed;
  wchar_t previous = 0;
  for (const wchar_t glyph : text) {
    if (glyph == L'\r' || (glyph == L'\n' && previous != L'\r')) {
      typed += L'\n';
    } else if (glyph == L'\t' || (glyph >= L' ' && glyph != 0x7f && glyph != 0xfeff)) {
      typed += glyph;
    }
    previous = glyph;
  }
  return typed;
}

}  // namespace

bool Editor::press(const Key& key) {
  switch (key.code) {
    case Code::glyph:
    case Code::paste: return insert(key.text);
    case Code::left: cursor_ = glyph_before(); break;
    case Code::right: cursor_ = glyph_after(); break;
    case Code::word_left: cursor_ = word_before(); break;
    case Code::word_right: cursor_ = word_after(); break;
    case Code::home: cursor_ = 0; break;
    case Code::end: cursor_ = glyphs_.size(); break;
    case Code::erase_before: erase(glyph_before(), cursor_); break;
    case Code::end_of_input:
    case Code::erase_after: erase(cursor_, glyph_after()); break;
    case Code::erase_word: erase(word_before(), cursor_); break;
    case Code::erase_to_start: erase(0, cursor_); break;
    case Code::erase_to_end: erase(cursor_, glyphs_.size()); break;
    default: break;
  }
  return true;
}

void Editor::set(std::string_view text) {
  glyphs_ = widen(text);
  cursor_ = glyphs_.size();
}

void Editor::replace_before_cursor(std::string_view text) {
  erase(0, cursor_);
  insert(widen(text));
}

std::string Editor::text() const { return narrow(glyphs_); }

std::string Editor::before_cursor() const {
  return narrow(std::wstring_view(glyphs_).substr(0, cursor_));
}

bool Editor::insert(std::wstring_view text) {
  if (glyphs_.size() + text.size() > max_input) {
    return false;
  }
  const auto typed = as_typed(text);
  glyphs_.insert(cursor_, typed);
  cursor_ += typed.size();
  return true;
}

void Editor::erase(std::size_t from, std::size_t to) {
  glyphs_.erase(from, to - from);
  cursor_ = from;
}

std::size_t Editor::glyph_before() const {
  auto at = cursor_;
  while (at > 0 && is_attached(glyphs_[--at])) {
  }
  return at;
}

std::size_t Editor::glyph_after() const {
  auto at = std::min(cursor_ + 1, glyphs_.size());
  while (at < glyphs_.size() && is_attached(glyphs_[at])) {
    ++at;
  }
  return at;
}

std::size_t Editor::word_before() const {
  const auto from = glyphs_.rend() - static_cast<std::ptrdiff_t>(cursor_);
  const auto word = std::find_if_not(from, glyphs_.rend(), is_blank);
  return static_cast<std::size_t>(glyphs_.rend() - std::find_if(word, glyphs_.rend(), is_blank));
}

std::size_t Editor::word_after() const {
  const auto from = glyphs_.begin() + static_cast<std::ptrdiff_t>(cursor_);
  const auto word = std::find_if_not(from, glyphs_.end(), is_blank);
  return static_cast<std::size_t>(std::find_if(word, glyphs_.end(), is_blank) - glyphs_.begin());
}

bool InputHistory::add(const std::string& line) {
  end_walk();
  if (!lines_.empty() && lines_.back() == line) {
    return false;
  }
  if (lines_.size() == capacity) {
    lines_.erase(lines_.begin());
  }
  lines_.push_back(line);
  return true;
}

void InputHistory::older(Editor& editor) {
  if (!is_walking()) {
    draft_ = editor.text();
  }
  for (auto steps = steps_back_ + 1; steps <= lines_.size() && !visit(steps, editor);) {
    ++steps;
  }
}

void InputHistory::newer(Editor& editor) {
  if (!is_walking()) {
    return;
  }
  for (auto steps = steps_back_ - 1; steps > 0; --steps) {
    if (visit(steps, editor)) {
      return;
    }
  }
  end_walk();
  editor.set(draft_);
}

bool InputHistory::visit(std::size_t steps_back, Editor& editor) {
  const auto& line = lines_[lines_.size() - steps_back];
  if (!line.starts_with(draft_)) {
    return false;
  }
  steps_back_ = steps_back;
  editor.set(line);
  return true;
}

}  // namespace troupe::console
