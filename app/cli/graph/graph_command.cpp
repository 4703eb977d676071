#include <fmt/core.h>

#include "app/cli/command_groups.hpp"
#include "app/cli/graph/graph.hpp"
#include "app/cli/output.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/printable.hpp"
#include "messages/text/strings.hpp"

namespace troupe::cli {
namespace {

struct Shape {
  const char* mermaid_open;
  const char* mermaid_close;
  const char* dot;
};

Shape shape_of(Graph::Kind kind) {
  switch (kind) {
    case Graph::Kind::trigger:
    case Graph::Kind::entry: return {"([", "])", "oval"};
    case Graph::Kind::command: return {"[[", "]]", "component"};
    case Graph::Kind::change: return {"{{", "}}", "hexagon"};
    case Graph::Kind::prompt: return {"(", ")", "note"};
    case Graph::Kind::flow: break;
  }
  return {"[", "]", "box"};
}

// Mermaid reads HTML, Markdown and directives in a label, so most punctuation is escaped.
std::string mermaid_words(std::string_view text) {
  const auto line = printable_line(text);
  std::string words;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    const bool is_inside_a_word = at > 0 && reading::is_word(line.substr(at - 1, 1), "");
    const bool is_plain =
        (c & 0x80) != 0 || reading::is_word({&c, 1}, " ,./-") || (c == '_' && is_inside_a_word);
    words += is_plain ? std::string(1, c) : fmt::format("#{};", static_cast<int>(c));
  }
  return words;
}

std::string dot_words(std::string_view text) {
  std::string words;
  for (const char c : printable_line(text)) {
    words.append(c == '"' || c == '\\' ? "\\" : "").append(1, c).append(c == '&' ? "amp;" : "");
  }
  return words;
}

std::string as_mermaid(const Graph& graph) {
  std::string text = "flowchart LR\n";
  std::size_t place = 0;
  for (const auto& node : graph.nodes) {
    const auto shape = shape_of(node.kind);
    text += fmt::format("  n{}{}\"{}<br/>{}\"{}\n", place++, shape.mermaid_open,
                        mermaid_words(node.label), mermaid_words(node.detail), shape.mermaid_close);
  }
  for (const auto& [from, to, kind, label] : graph.edges) {
    text += fmt::format("  n{} {}{} n{}\n", from, kind == Graph::Link::chains ? "-.->" : "-->",
                        label.empty() ? "" : '|' + label + '|', to);
  }
  return text;
}

std::string as_dot(const Graph& graph) {
  std::string text = "digraph troupe {\n  rankdir=LR;\n";
  std::size_t place = 0;
  for (const auto& node : graph.nodes) {
    text += fmt::format("  n{} [shape={}, label=\"{}\\n{}\"];\n", place++, shape_of(node.kind).dot,
                        dot_words(node.label), dot_words(node.detail));
  }
  for (const auto& [from, to, kind, label] : graph.edges) {
    text += fmt::format("  n{} -> n{} [label=\"{}\"{}];\n", from, to, label,
                        kind == Graph::Link::chains ? ", style=dashed" : "");
  }
  return text + "}\n";
}

View graph_view(const Graph& graph) {
  View view{{"nodes", View::array()}, {"edges", View::array()}};
  for (const auto& [id, kind, label, detail] : graph.nodes) {
    view["nodes"].push_back({{"id", id}, {"kind", kind}, {"label", label}, {"detail", detail}});
  }
  for (const auto& [from, to, kind, label] : graph.edges) {
    view["edges"].push_back({{"from", graph.nodes[from].id},
                             {"to", graph.nodes[to].id},
                             {"kind", kind},
                             {"label", label}});
  }
  return view;
}

Outcome show_graph(const Invocation& call, const std::string& format) {
  return call.config().map(graph_of).map([&](const Graph& graph) {
    return present(call, graph_view(graph), format == "dot" ? as_dot(graph) : as_mermaid(graph));
  });
}

}  // namespace

void add_graph_command(Syntax troupe) {
  auto& format = troupe.keep<std::string>();
  troupe
      .command("graph", "Draw triggers, flows, commands, chains and reviews",
               [&](const auto& call) { return show_graph(call, format); })
      .option("--format", format, "By default mermaid")
      .one_of({"mermaid", "dot"});
}

}  // namespace troupe::cli
