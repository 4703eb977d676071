#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <unistd.h>

#include "app/api/view.hpp"
#include "app/cli/commands.hpp"

namespace troupe::cli {

// Prints data on standard output, with a line break at its end unless it is empty.
void print(std::string_view text);

// Prints progress or an error on standard error.
void tell(std::string_view text);

// Prints the JSON under `--json`, and otherwise the text.
Exit present(const Invocation& call, const View& json, std::string_view text);

// Presents a list. An empty one prints no table, and says on standard error where `things` were
// sought.
Exit present_list(const Invocation& call, const View& list, std::string_view text,
                  std::string_view things);

// Returns "matching THINGS" if one of the options is a filter, and otherwise THINGS.
std::string matching(const std::string& things, const Query& options);

// Returns the width of the terminal on that stream, or nothing if the stream is no terminal.
std::optional<int> terminal_width(int fd = STDOUT_FILENO);

Exit present_problems(const Invocation& call, const Problems& problems);

template <class T>
Result<T> as_result(Loaded<T> loaded) {
  return std::move(loaded).map_error(
      [](const Problems& problems) { return Failure{Fault::invalid, describe(problems)}; });
}

}  // namespace troupe::cli
