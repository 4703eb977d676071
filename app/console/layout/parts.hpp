#pragma once

#include <cstddef>

#include "app/console/layout/screen.hpp"

// The parts of the screen, from top to bottom.
namespace troupe::console {

// header.cpp
Text status_line(const State& state, int width);
Text tab_line(const State& state, Viewport viewport, int width);

// tables.cpp: the titles, and then the rows that the viewport shows.
Lines table_lines(const State& state, Viewport viewport, int width);
int title_rows(const State& state);

// sheets.cpp
Lines sheet_lines(const State& state, const Sheet& sheet, int width);

// diff_sheet.cpp
Lines diff_lines(const State& state, const std::string& run, int width);

// inbox_sheet.cpp: an exec or a paused rule. The item is null once it has left the inbox.
Lines inbox_item_lines(const InboxItem* item, int width);

// transcript.cpp: the last `limit` lines of all that was typed and answered.
Lines transcript_lines(const State& state, std::size_t limit, int width);
// Returns the lines for running and queued input, which are always visible.
Lines pending_lines(const State& state, int width);
Text prompt_for(const Input& input, const State& state);

// help.cpp
Lines help_lines(int width);
Text hint_line(const State& state, int width);

}  // namespace troupe::console
