#pragma once

#include <string>
#include <string_view>

#include "app/api/view.hpp"
#include "app/cli/commands.hpp"

namespace troupe::cli {

// Data, on standard output. It ends in a line break unless it is empty.
void print(std::string_view text);

// Progress and errors, on standard error.
void tell(std::string_view text);

// Prints whichever of the two the user asked for.
Exit present(const Invocation& call, const View& json, std::string_view text);

Exit present_problems(const Invocation& call, const Problems& problems);

template <class T>
Result<T> as_result(Loaded<T> loaded) {
  return std::move(loaded).map_error(
      [](const Problems& problems) { return Failure{Fault::invalid, describe(problems)}; });
}

}  // namespace troupe::cli
