#pragma once

namespace troupe {

// A budget and what was spent of it have the same members.
constexpr auto budget_shape = [](auto& json, auto& budget) {
  json("usd", budget.usd);
  json("starts", budget.starts);
};

}  // namespace troupe
