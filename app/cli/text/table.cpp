#include "app/cli/text/table.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "drivers/posix/printable.hpp"

namespace troupe {
namespace {

std::size_t characters(const std::string& utf8) {
  return static_cast<std::size_t>(
      std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; }));
}

}  // namespace

std::string render(Table table) {
  std::vector<std::size_t> widths;
  for (auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable_line(row[column]);
      widths[column] = std::max(widths[column], characters(row[column]));
    }
  }
  std::string text;
  for (const auto& row : table) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text.append(row[column]).append(widths[column] - characters(row[column]) + 2, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string render(const std::vector<console::Column>& columns, Table rows,
                   std::optional<int> width) {
  if (!width) {
    auto& titles = *rows.emplace(rows.begin());
    for (const auto& column : columns) {
      titles.emplace_back(column.title);
    }
    return render(std::move(rows));
  }
  console::use_utf8();
  std::vector<console::Column> used;
  std::vector<console::Row> cells(rows.size());
  for (std::size_t at = 0; at < columns.size(); ++at) {
    if (std::ranges::any_of(rows, [&](const auto& row) { return !row[at].empty(); })) {
      used.push_back(columns[at]);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        cells[row].emplace_back(printable_line(rows[row][at]));
      }
    }
  }
  std::string text;
  for (const auto& line :
       used.empty() ? console::Lines() : console::in_columns(used, cells, *width)) {
    text += line.cut(*width).str();
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string cut_line(const std::string& text, int width) {
  console::use_utf8();
  return console::Text(printable_line(text)).cut(width).str();
}

std::string list_line(const char* label, const std::vector<std::string>& paths,
                      std::size_t unlisted) {
  constexpr std::size_t shown = 10;
  if (paths.empty()) {
    return "";
  }
  const auto more =
      paths.size() > shown ? fmt::format(" and {} more", paths.size() + unlisted - shown) : "";
  const auto first = std::span(paths).first(std::min(paths.size(), shown));
  return printable_line(fmt::format("  {}: {}{}", label, fmt::join(first, ", "), more)) + '\n';
}

}  // namespace troupe
