#pragma once

#include <string>
#include <string_view>

#include "app/api/view.hpp"
#include "app/cli/commands.hpp"

namespace troupe::cli {

// Prints data on standard output, with a line break at its end unless it is empty.
void print(std::string_view text);

// Prints progress or an error on standard error.
void tell(std::string_view text);

// Prints the JSON under `--json`, and otherwise the text.
Exit present(const Invocation& call, const View& json, std::string_view text);

Exit present_problems(const Invocation& call, const Problems& problems);

template <class T>
Result<T> as_result(Loaded<T> loaded) {
  return std::move(loaded).map_error(
      [](const Problems& problems) { return Failure{Fault::invalid, describe(problems)}; });
}

}  // namespace troupe::cli
