#include "app/cli/graph/graph.hpp"

#include <map>
#include <set>

#include <fmt/core.h>

#include "config/flow.hpp"
#include "config/triggers/kind.hpp"

namespace troupe::cli {
namespace {

std::vector<std::string> open_flows(const RunSpec& run) {
  std::vector<std::string> open;
  for (const auto& [name, flow] : all_flows(run.folder, run.skills_dir)) {
    if (flow.ai_trigger) {
      open.push_back(name);
    }
  }
  return open;
}

namespace fs = std::filesystem;
using Kind = Graph::Kind;
using Link = Graph::Link;
using Places = std::vector<std::size_t>;

std::string condition_of(const Trigger& trigger) {
  if (const auto* cron = std::get_if<CronRule>(&trigger.on)) {
    return "cron " + cron->pattern.text;
  }
  const auto* rule = std::get_if<EventRule>(&trigger.on);
  return rule == nullptr ? "webhook /hooks/" + trigger.id
                         : fmt::format("{} {} {}", trigger.forge.value().forge.text,
                                       rule->kind->name, rule->filter->text());
}

class Builder {
 public:
  explicit Builder(const Config& config) : config_(&config) {}

  Graph build() && {
    for (const auto& trigger : config_->triggers) {
      add_trigger(trigger);
    }
    add_run_command();
    for (const auto& root : config_->dispatch.roots) {
      add_dispatch(root);
    }
    for (const auto& kind : config_->loop.kinds()) {
      add_reviews(kind);
    }
    return std::move(graph_);
  }

 private:
  void add_trigger(const Trigger& trigger) {
    const auto& run = trigger.run;
    const auto start = node(Kind::trigger, trigger.id, condition_of(trigger));
    const auto work = run.command ? work_node(Kind::command, run.command->prompt(), run)
                                  : work_node(Kind::flow, run.flow.value_or(""), run);
    edge(start, work, Link::runs, "");
    add_follow_ups(work, run);
  }

  // `troupe run` can start anything, so it is drawn only if flows can follow a run in the project's
  // own folder.
  void add_run_command() {
    auto run = config_->defaults;
    run.folder = config_->root;
    if (can_chain(0) && !open_flows(run).empty()) {
      add_follow_ups(node(Kind::entry, "troupe run", "any flow, task or command"), run);
    }
  }

  void add_dispatch(const fs::path& root) {
    auto run = config_->defaults;
    run.folder = root;
    const auto start = node(Kind::entry, "dispatch",
                            fmt::format("by an agent, {} an hour", config_->dispatch.per_hour));
    for (const auto flow : open_nodes(run)) {
      edge(start, flow, Link::runs, "");
      add_follow_ups(flow, run);
    }
  }

  void add_follow_ups(std::size_t root, const RunSpec& run) {
    for (const auto& kind : run.loop) {
      edge(root, change_node(kind), Link::declares, "declares");
    }
    const auto children = can_chain(0) ? open_nodes(run) : Places();
    auto parents = can_chain(1) ? children : Places();
    parents.push_back(root);
    for (const auto parent : parents) {
      for (const auto child : children) {
        edge(parent, child, Link::chains, "may chain");
      }
    }
  }

  void add_reviews(const std::string& kind) {
    const auto change = change_node(kind);
    int place = 0;
    for (const auto& prompt : config_->loop.chain_for({kind})) {
      const auto passes = fmt::format("{} pass{}", prompt.passes, prompt.passes == 1 ? "" : "es");
      edge(change, node(Kind::prompt, prompt.id, passes), Link::reviews,
           fmt::format("step {}", ++place));
    }
  }

  [[nodiscard]] bool can_chain(int depth) const {
    return config_->chain.max_per_run > 0 && depth < config_->chain.max_depth;
  }

  Places open_nodes(const RunSpec& run) {
    Places places;
    for (const auto& name : open_flows(run)) {
      places.push_back(work_node(Kind::flow, name, run));
    }
    return places;
  }

  // A flow of the same name in another folder is a different node.
  std::size_t work_node(Kind kind, const std::string& name, const RunSpec& run) {
    const auto folder = run.folder ? run.folder->lexically_proximate(config_->root).string() : ".";
    const auto where = folder == "." ? "" : " in " + folder;
    return node(kind, name, std::string(name_of(kind)) + where, where);
  }

  std::size_t change_node(const std::string& kind) {
    return node(Kind::change, kind, config_->loop.gate ? "change, gated" : "change");
  }

  std::size_t node(Kind kind, const std::string& label, const std::string& detail,
                   const std::string& where = "") {
    const auto id = fmt::format("{}:{}{}", name_of(kind), label, where);
    const auto [place, is_new] = places_.emplace(id, graph_.nodes.size());
    if (is_new) {
      graph_.nodes.push_back({id, kind, label, detail});
    }
    return place->second;
  }

  void edge(std::size_t from, std::size_t to, Link kind, const std::string& label) {
    if (drawn_.emplace(from, to).second) {
      graph_.edges.push_back({from, to, kind, label});
    }
  }

  const Config* config_;
  Graph graph_;
  std::map<std::string, std::size_t> places_;
  std::set<std::pair<std::size_t, std::size_t>> drawn_;
};

}  // namespace

Graph graph_of(const Config& config) { return Builder(config).build(); }

}  // namespace troupe::cli
