#include "actors/publisher/markdown_code.hpp"

#include <algorithm>
#include <memory>
#include <mutex>

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>

#include "messages/text/strings.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_cells = 200'000;
constexpr std::size_t max_nesting_marks = 1000;

template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

// The parser fills up each short row of a table, and its time is quadratic in the depth of lists.
bool is_too_costly(std::string_view markdown) {
  std::size_t columns = 0;
  std::size_t cells = 0;
  for (const auto line : reading::split(markdown, '\n')) {
    if (line.find_first_not_of(" \t>|:-") == line.npos) {
      const auto bars = static_cast<std::size_t>(std::ranges::count(line, '|'));
      columns = line.find_first_not_of(" \t>") == line.npos ? 0 : std::max(columns, bars);
    }
    cells += columns;
    const auto marks = line.substr(0, line.find_first_not_of(" \t>*+-.)0123456789"));
    if (cells > max_cells || marks.size() > max_nesting_marks) {
      return true;
    }
  }
  return false;
}

Owned<cmark_node> parse(std::string_view markdown, MarkdownDialect dialect) {
  // The library keeps the extensions' special characters in a table that all its parsers share.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  cmark_gfm_core_extensions_ensure_registered();
  const Owned<cmark_parser> parser(cmark_parser_new(CMARK_OPT_DEFAULT), cmark_parser_free);
  if (dialect == MarkdownDialect::github) {
    for (const char* name : {"table", "autolink"}) {
      cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension(name));
    }
  }
  cmark_parser_feed(parser.get(), markdown.data(), markdown.size());
  return {cmark_parser_finish(parser.get()), cmark_node_free};
}

}  // namespace

std::optional<std::vector<MarkdownCode>> code_in(std::string_view markdown,
                                                 MarkdownDialect dialect) {
  if (is_too_costly(markdown)) {
    return std::nullopt;
  }
  const auto document = parse(markdown, dialect);
  const Owned<cmark_iter> walk(cmark_iter_new(document.get()), cmark_iter_free);
  std::vector<MarkdownCode> code;
  while (cmark_iter_next(walk.get()) != CMARK_EVENT_DONE) {
    auto* const node = cmark_iter_get_node(walk.get());
    const auto type = cmark_node_get_type(node);
    if (type == CMARK_NODE_CODE || type == CMARK_NODE_CODE_BLOCK) {
      code.push_back({cmark_node_get_literal(node), type == CMARK_NODE_CODE});
    }
  }
  return code;
}

// A table's first line is not reliable where a paragraph leads up to it, so rows count from its
// end.
std::set<int> table_lines_in(std::string_view markdown) {
  std::set<int> lines;
  if (is_too_costly(markdown)) {
    return lines;
  }
  const auto document = parse(markdown, MarkdownDialect::github);
  const Owned<cmark_iter> walk(cmark_iter_new(document.get()), cmark_iter_free);
  while (cmark_iter_next(walk.get()) != CMARK_EVENT_DONE) {
    auto* const node = cmark_iter_get_node(walk.get());
    if (std::string_view(cmark_node_get_type_string(node)) == "table") {
      auto line = cmark_node_get_end_line(node);
      for (auto* row = cmark_node_first_child(node); row != nullptr; row = cmark_node_next(row)) {
        lines.insert(line--);
      }
    }
  }
  return lines;
}

}  // namespace troupe
