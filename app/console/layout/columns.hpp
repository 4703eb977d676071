#pragma once

#include <string_view>
#include <vector>

#include "app/console/model/text.hpp"

namespace troupe::console {

struct Column {
  std::string_view title;
  int least = 0;  // It is as wide as its cells, within these two. The last takes what is left.
  int most = 0;
  int spare = 0;  // On a narrow screen the highest goes first. 0 never does.
  bool numeric = false;
};

using Row = std::vector<Text>;

// The titles and then each row, in the columns that there is room for.
Lines in_columns(const std::vector<Column>& columns, const std::vector<Row>& rows, int room);

}  // namespace troupe::console
