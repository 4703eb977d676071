#include "app/text/columns.hpp"

#include <algorithm>
#include <numeric>

namespace troupe::console {
namespace {

constexpr int gap = 2;

// A column that has no room gets the width 0.
std::vector<int> widths_for(const std::vector<Column>& columns, const std::vector<Row>& rows,
                            int room) {
  std::vector<int> widths;
  for (const auto& column : columns) {
    int width = column.least;
    for (const auto& row : rows) {
      width = std::max(width, row[widths.size()].width());
    }
    widths.push_back(std::min(width, column.most));
  }
  const auto left_over = [&] {
    return std::accumulate(widths.begin(), widths.end(), room + gap, [](int rest, int width) {
      return rest - (width > 0 ? width + gap : 0);
    });
  };
  // The last column shrinks before a column that identifies the row is dropped.
  const int wanted = widths.back();
  const int highest = std::ranges::max(columns, {}, &Column::spare).spare;
  for (int spare = highest; spare > 0 && left_over() < 0; --spare) {
    widths.back() = spare > 3 ? wanted : std::min(widths.back(), columns.back().least);
    const auto column = std::ranges::find(columns, spare, &Column::spare);
    if (column != columns.end() && left_over() < 0) {
      widths[static_cast<std::size_t>(column - columns.begin())] = 0;
    }
  }
  widths.back() += widths.back() > 0 ? std::max(left_over(), 0) : 0;
  return widths;
}

Text joined(const Row& row, const std::vector<Column>& columns, const std::vector<int>& widths) {
  Text line;
  for (std::size_t at = 0; at < row.size(); ++at) {
    if (widths[at] > 0) {
      const auto cell = row[at].cut(widths[at]);
      const auto blank = spaces(widths[at] - cell.width());
      line += spaces(at > 0 ? gap : 0) + (columns[at].numeric ? blank + cell : cell + blank);
    }
  }
  return line;
}

}  // namespace

Lines in_columns(const std::vector<Column>& columns, const std::vector<Row>& rows, int room) {
  const auto widths = widths_for(columns, rows, room);
  Row titles;
  for (const auto& column : columns) {
    titles.emplace_back(column.title, Tone::strong);
  }
  Lines lines{joined(titles, columns, widths)};
  for (const auto& row : rows) {
    lines.push_back(joined(row, columns, widths));
  }
  return lines;
}

}  // namespace troupe::console
