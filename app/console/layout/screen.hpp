#pragma once

#include <optional>

#include "app/console/model/state.hpp"
#include "app/console/model/text.hpp"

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
  Lines lines;  // One for each row, and none too wide.
  std::optional<Cursor> cursor;
  Viewport viewport;
};

Screen lay_out(const State& state, Size size);

// For the shell that the user returns to: a task that goes on, and lines that never ran.
std::string exit_notes(const State& state);

}  // namespace troupe::console
