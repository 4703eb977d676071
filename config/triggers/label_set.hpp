#pragma once

#include <string>
#include <vector>

#include "config/triggers/kind.hpp"

namespace troupe::triggers {

// The keys `any`, `all` and `none`, which several kinds have.
struct LabelSet {
  using Labels = std::vector<std::string>;

  Labels any;
  Labels all;
  Labels none;

  static LabelSet read(reading::Fields& on);

  [[nodiscard]] Objection against(const Labels& labels) const;

  // Also objects if the labels matched before the event, so that a rule fires once.
  [[nodiscard]] Objection against_change(const ForgeEvent& event) const;

  [[nodiscard]] std::string text() const;
};

}  // namespace troupe::triggers
