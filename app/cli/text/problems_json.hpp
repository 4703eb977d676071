#pragma once

#include "app/api/view.hpp"
#include "config/problem.hpp"
#include "drivers/json.hpp"

namespace troupe {

inline View validity_view(const Problems& problems) {
  View view{{"valid", problems.empty()}, {"errors", View::array()}};
  for (const auto& [file, line, message] : problems) {
    view["errors"].push_back({{"file", file}, {"line", line}, {"message", message}});
  }
  return view;
}

}  // namespace troupe
