#pragma once

#include <optional>

#include "app/console/model/state.hpp"
#include "app/text/text.hpp"

namespace troupe::console {

struct Size {
  int columns = 80;
  int rows = 24;
};

struct Cursor {
  int column = 0;
  int row = 0;
};

struct Screen {
  Lines lines;  // There is one line for each row, and none is too wide.
  std::optional<Cursor> cursor;
  Viewport viewport;
};

Screen lay_out(const State& state, Size size);

// Returns what is printed on leaving: a task that goes on, and queued lines that never ran.
std::string exit_notes(const State& state);

}  // namespace troupe::console
