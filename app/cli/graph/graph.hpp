#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "config/config.hpp"

namespace troupe::cli {

// The graph of what can start what, according to the config and the flows' files.
struct Graph {
  enum class Kind : std::uint8_t { trigger, entry, flow, command, change, prompt };
  enum class Link : std::uint8_t { runs, chains, declares, reviews };

  struct Node {
    std::string id;
    Kind kind = Kind::trigger;
    std::string label;
    std::string detail;
  };

  struct Edge {
    std::size_t from = 0;  // `from` and `to` are indexes into `nodes`.
    std::size_t to = 0;
    Link kind = Link::runs;
    std::string label;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

constexpr auto names(Graph::Kind /*tag*/) {
  using enum Graph::Kind;
  return name_table<Graph::Kind>({{trigger, "trigger"},
                                  {entry, "entry"},
                                  {flow, "flow"},
                                  {command, "command"},
                                  {change, "kind"},
                                  {prompt, "prompt"}});
}

constexpr auto names(Graph::Link /*tag*/) {
  using enum Graph::Link;
  return name_table<Graph::Link>(
      {{runs, "runs"}, {chains, "chains"}, {declares, "declares"}, {reviews, "reviews"}});
}

Graph graph_of(const Config& config);

}  // namespace troupe::cli
