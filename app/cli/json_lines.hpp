#pragma once

#include <cstdio>
#include <functional>
#include <string>

#include "app/cli/output.hpp"
#include "drivers/json.hpp"

// These functions read and write one JSON value a line, on standard input and output.
namespace troupe::cli {

// Calls `on_line` for each line as it arrives, until the input ends. Blank lines are skipped. A
// line that is not JSON, or is longer than `max_kib`, is passed as a failure.
inline void read_json_lines(std::size_t max_kib,
                            const std::function<void(const Result<Json>&)>& on_line) {
  const auto max_bytes = max_kib << 10;
  const auto parse = [&](const std::string& line) -> Result<Json> {
    if (line.size() > max_bytes) {
      return fail(Fault::invalid, "the line is longer than " + std::to_string(max_kib) + " KiB");
    }
    auto json = parse_foreign(line);
    if (json.is_discarded()) {
      return fail(Fault::invalid, "the line is not JSON; write each object on one line, in UTF-8");
    }
    return Result<Json>(tl::in_place, std::move(json));
  };
  for (int next = 0; next != EOF;) {
    std::string line;
    while ((next = std::getchar()) != EOF && next != '\n') {
      if (line.size() <= max_bytes) {
        line += static_cast<char>(next);
      }
    }
    if (line.find_first_not_of(" \t\r") != std::string::npos || line.size() > max_bytes) {
      on_line(parse(line));
    }
  }
}

// The line is written in ASCII, so that no character can end it or control a terminal.
inline void print_json_line(const View& json) {
  print(json.dump(-1, ' ', true, View::error_handler_t::replace));
}

}  // namespace troupe::cli
