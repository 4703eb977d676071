#include "app/console/terminal.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cwctype>

#define NCURSES_NOMACROS  // Or `erase`, `move` and `clear` would be macros.
#include <curses.h>

#include "drivers/posix/environment.hpp"
#include "drivers/posix/fd.hpp"

namespace troupe::console {
namespace {

using namespace std::chrono_literals;

constexpr int escape_delay_ms = 50;
constexpr int max_reads_a_frame = 4096;
constexpr auto paste_timeout = 3s;  // A paste whose end never comes must not take all keys.

constexpr wint_t control(char letter) { return static_cast<wint_t>(letter & 0x1f); }
constexpr wint_t escape = control('[');

// ncurses's key codes overlap with characters, so a flag tells them apart.
struct KeyPress {
  wint_t value = 0;
  bool named = false;
  friend bool operator==(const KeyPress&, const KeyPress&) = default;
};

// Our key codes start above those that ncurses gives to a terminal's extra keys.
constexpr int own_keys = 2000;
constexpr KeyPress paste_start{own_keys - 2, true};
constexpr KeyPress paste_end{own_keys - 1, true};

struct Binding {
  Code code;
  int key = 0;
  wint_t character = 0;
  // Terminals send these sequences, whatever their terminfo entry says.
  std::array<const char*, 3> sequences{};
};

constexpr auto bindings = std::to_array<Binding>({
    {Code::enter, KEY_ENTER, L'\r'},
    {Code::enter, 0, L'\n'},
    {Code::tab, 0, L'\t'},
    {Code::back_tab, KEY_BTAB},
    {Code::up, KEY_UP, control('p'), {"\033[A"}},
    {Code::down, KEY_DOWN, control('n'), {"\033[B"}},
    {Code::right, KEY_RIGHT, control('f'), {"\033[C"}},
    {Code::left, KEY_LEFT, control('b'), {"\033[D"}},
    {Code::word_right, 0, 0, {"\033f", "\033[1;5C", "\033[1;3C"}},
    {Code::word_left, 0, 0, {"\033b", "\033[1;5D", "\033[1;3D"}},
    {Code::home, KEY_HOME, control('a'), {"\033[H", "\033[1~"}},
    {Code::end, KEY_END, control('e'), {"\033[F", "\033[4~"}},
    {Code::page_up, KEY_PPAGE},
    {Code::page_down, KEY_NPAGE},
    {Code::erase_before, KEY_BACKSPACE, 0x7f},
    {Code::erase_before, 0, control('h')},
    {Code::erase_after, KEY_DC},
    {Code::erase_word, 0, control('w'), {"\033\177"}},
    {Code::erase_to_start, 0, control('u')},
    {Code::erase_to_end, 0, control('k')},
    {Code::interrupt, 0, control('c')},
    {Code::end_of_input, 0, control('d')},
    {Code::clear, 0, control('l')},
    {Code::f1, KEY_F(1)},
    {Code::f2, KEY_F(2)},
    {Code::f3, KEY_F(3)},
    {Code::f4, KEY_F(4)},
    {Code::f5, KEY_F(5)},
    {Code::f6, KEY_F(6)},
});

int own_key(Code code) { return own_keys + static_cast<int>(code); }

void teach(const char* sequence, int key) {
  ::define_key(sequence, 0);
  ::define_key(sequence, key);
}

void mark_pastes(bool on) { write_all(STDOUT_FILENO, on ? "\033[?2004h" : "\033[?2004l"); }

std::optional<KeyPress> next_input() {
  wint_t value = 0;
  const int kind = ::get_wch(&value);
  return kind == ERR ? std::nullopt : std::optional(KeyPress{value, kind == KEY_CODE_YES});
}

// Esc cancels work, so it must not be read into an unknown key or a chord with Alt.
bool is_lone_escape() {
  const auto next = next_input();
  if (!next) {
    return true;
  }
  if (next->named) {
    ::ungetch(static_cast<int>(next->value));
    return true;
  }
  if (next->value == L'[' || next->value == L'O') {
    for (auto part = next_input(); part && part->value < L'@';) {
      part = next_input();
    }
    return false;
  }
  if (std::iswalnum(next->value) != 0 || next->value == L'.' || next->value == L'\r') {
    return false;
  }
  ::unget_wch(static_cast<wchar_t>(next->value));
  return true;
}

std::optional<Key> key_for(KeyPress input) {
  const int key = static_cast<int>(input.value);
  const auto* binding = std::ranges::find_if(bindings, [&](const Binding& b) {
    return input.named ? key == b.key || key == own_key(b.code) : input.value == b.character;
  });
  if (binding != bindings.end() && input.value != 0) {
    return Key{binding->code};
  }
  if (input == KeyPress{escape}) {
    return is_lone_escape() ? std::optional(Key{Code::escape}) : std::nullopt;
  }
  if (input.named || input.value < L' ') {
    return std::nullopt;
  }
  return Key{Code::glyph, {static_cast<wchar_t>(input.value)}};
}

// ncurses's handler hands the terminal back, and takes it again.
void suspend() {
  mark_pastes(false);
  static_cast<void>(std::raise(SIGTSTP));
  mark_pastes(true);
}

struct Look {
  short colour = -1;
  attr_t with_colour = A_NORMAL;
  attr_t without = A_NORMAL;
};

// The looks are in the order of Tone.
constexpr auto looks = std::to_array<Look>({{},
                                            {-1, A_DIM, A_DIM},
                                            {-1, A_BOLD, A_BOLD},
                                            {COLOR_CYAN},
                                            {COLOR_GREEN},
                                            {COLOR_YELLOW, A_NORMAL, A_BOLD},
                                            {COLOR_RED, A_NORMAL, A_BOLD},
                                            {COLOR_MAGENTA, A_BOLD, A_BOLD}});

}  // namespace

Result<std::unique_ptr<Terminal>> Terminal::take_over() {
  if (::isatty(STDIN_FILENO) == 0 || ::isatty(STDOUT_FILENO) == 0) {
    return fail(Fault::invalid,
                "the console needs a terminal; for scripts there are `troupe status`, `troupe "
                "runs` and `troupe actors`");
  }
  auto* screen = ::newterm(nullptr, stdout, stdin);
  if (screen != nullptr && ::tigetstr("cup") != nullptr) {
    return std::make_unique<Terminal>(screen);
  }
  if (screen != nullptr) {
    ::endwin();
  }
  return fail(Fault::invalid, "the console cannot draw on the terminal \"" +
                                  env_value("TERM").value_or("") + "\"; try TERM=xterm-256color");
}

Terminal::Terminal(::screen* screen)
    : screen_(screen), coloured_(::has_colors() && !env_value("NO_COLOR")) {
  ::raw();
  ::noecho();
  ::nonl();
  ::keypad(stdscr, true);
  ::nodelay(stdscr, true);
  ::set_escdelay(escape_delay_ms);
  teach("\033[200~", paste_start.value);
  teach("\033[201~", paste_end.value);
  for (const auto& binding : bindings) {
    for (const char* sequence : binding.sequences) {
      if (sequence != nullptr) {
        teach(sequence, own_key(binding.code));
      }
    }
  }
  if (coloured_) {
    ::start_color();
    ::use_default_colors();
    for (std::size_t pair = 1; pair < looks.size(); ++pair) {
      ::init_pair(static_cast<short>(pair), looks.at(pair).colour, -1);
    }
  }
  mark_pastes(true);
}

Terminal::~Terminal() {
  mark_pastes(false);
  ::endwin();
  ::delscreen(screen_);
}

Size Terminal::size() const { return {::getmaxx(stdscr), ::getmaxy(stdscr)}; }

void Terminal::draw(const Screen& screen) const {
  ::erase();
  int row = 0;
  for (const auto& line : screen.lines) {
    ::move(row++, 0);
    for (const auto& [glyph, tone, inverse] : line.cells()) {
      const auto& look = looks.at(static_cast<std::size_t>(tone));
      ::attr_set((coloured_ ? look.with_colour : look.without) | (inverse ? A_REVERSE : A_NORMAL),
                 coloured_ ? static_cast<short>(tone) : short{0}, nullptr);
      ::addnwstr(&glyph, 1);
    }
  }
  const auto cursor = screen.cursor.value_or(Cursor{});
  ::move(cursor.row, cursor.column);
  ::curs_set(screen.cursor ? 1 : 0);
  ::refresh();
}

std::vector<Key> Terminal::read_keys() {
  std::vector<Key> keys;
  for (int reads = 0; reads < max_reads_a_frame; ++reads) {
    const auto input = next_input();
    if (paste_ && (input ? *input == paste_end : Clock::now() - last_input_ > paste_timeout)) {
      keys.push_back(*std::exchange(paste_, std::nullopt));
    }
    if (!input) {
      break;
    }
    last_input_ = Clock::now();
    if (paste_) {
      add_to_paste(input->named ? L'\0' : static_cast<wchar_t>(input->value));
    } else if (*input == paste_start) {
      paste_ = Key{Code::paste};
    } else if (*input == KeyPress{control('z')}) {
      suspend();
    } else if (auto key = key_for(*input)) {
      ::clearok(stdscr, key->code == Code::clear || ::is_cleared(stdscr));
      keys.push_back(std::move(*key));
    }
  }
  return keys;
}

// One character too many is enough for the editor to refuse it.
void Terminal::add_to_paste(wchar_t glyph) {
  if (paste_->text.size() <= max_input) {
    paste_->text += glyph;
  }
}

}  // namespace troupe::console
