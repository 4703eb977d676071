#pragma once

#include <string_view>
#include <vector>

#include "app/text/text.hpp"

namespace troupe::console {

struct Column {
  std::string_view title;
  // A column fits its cells between `least` and `most`. The last column takes what is left.
  int least = 0;
  int most = 0;
  int spare = 0;  // A narrow screen drops the highest first, and never drops 0.
  bool numeric = false;
};

using Row = std::vector<Text>;

// Returns the titles and then each row, in the columns that there is room for.
Lines in_columns(const std::vector<Column>& columns, const std::vector<Row>& rows, int room);

}  // namespace troupe::console
