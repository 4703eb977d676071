// This file has the commands `nodes`, `drain`, `certs` and `migrate`.

#include <algorithm>
#include <iterator>
#include <set>
#include <thread>

#include <fmt/format.h>

#include "app/cli/command_groups.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/records.hpp"
#include "app/cli/text/node_text.hpp"
#include "app/node/state_folder.hpp"
#include "config/document/scalars.hpp"
#include "drivers/cluster/certificates.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/host.hpp"
#include "drivers/store/relocation.hpp"
#include "drivers/store/store.hpp"

namespace troupe::cli {
namespace {

struct ClusterOptions {
  std::optional<std::string> node;
  std::string removed;
  bool undo = false;
  bool detach = false;
  std::string folder;
  std::vector<std::string> names;
  std::optional<std::string> to;
};

Result<std::vector<NodeSummary>> find_nodes(const Invocation& call) {
  return Records::open(call).and_then([](const auto& records) { return records->nodes(); });
}

Outcome list_nodes(const Invocation& call) {
  return find_nodes(call).map([&](const std::vector<NodeSummary>& nodes) {
    View list = View::array();
    std::ranges::transform(nodes, std::back_inserter(list), node_view);
    return present_list(call, list, nodes_text(nodes), "nodes");
  });
}

Outcome await_drained(const Invocation& call, const std::string& name, bool waits) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
    const auto nodes = find_nodes(call);
    if (!nodes) {
      return failure_of(nodes);
    }
    for (const auto& node : *nodes) {
      if (node.name == name && (!waits || node.state != NodeState::draining)) {
        present(call, node_view(node), fmt::format("{} is {}", name, name_of(node.state)));
        return !waits || node.state == NodeState::drained ? Exit::success : Exit::unsuccessful;
      }
    }
  }
}

Result<View> post_about_node(ApiClient& client, const std::string& name, std::string_view deed) {
  if (!reading::is_id(name)) {
    return fail(Fault::invalid, "that is no node's name; `troupe nodes` lists them");
  }
  return client.post(fmt::format("/v1/nodes/{}/{}", name, deed));
}

Outcome remove_node(const Invocation& call, const std::string& name) {
  auto own = running_node(call);
  const auto removed = own ? post_about_node(*own, name, "remove") : failure_of(own);
  return removed.map([&](const View& answer) {
    auto text = name + " is removed, and the other nodes refuse its certificate.";
    for (const auto& root : answer.at("ended")) {
      text += fmt::format("\nRun {} waited for it, and has been ended.", root.get<std::string>());
    }
    tell("If you no longer trust that machine, also change the database's password.");
    return present(call, answer, text);
  });
}

Outcome drain(const Invocation& call, const ClusterOptions& given) {
  auto own = running_node(call);
  if (!own) {
    return failure_of(own);
  }
  const auto name = given.node.value_or(own->info().name);
  return post_about_node(*own, name, given.undo ? "undrain" : "drain").and_then([&](const View&) {
    if (!given.undo) {
      tell(name + " takes no new work until `troupe drain --undo`");
    }
    return await_drained(call, name, !given.undo && !given.detach);
  });
}

Outcome certs(const Invocation& call, const ClusterOptions& given) {
  std::set<std::string> taken{"ca"};
  for (const auto& name : given.names) {
    if (!reading::is_id(name) || !taken.insert(name).second) {
      return fail(Fault::invalid,
                  fmt::format("each name must be {}, given once, and not ca", reading::id_form));
    }
  }
  return make_certificates(given.folder, given.names).map([&](const auto& written) {
    const std::vector<std::string> files(written.begin(), written.end());
    tell("Each node needs ca.pem and its own two files. Keep ca.key away from all of them.");
    return present(call, {{"files", files}}, fmt::to_string(fmt::join(files, "\n")));
  });
}

Result<std::int64_t> move_store(const Config& config, const std::optional<std::string>& url,
                                const std::string& name) try {
  if (!url && !config.cluster) {
    return fail(Fault::invalid, "say where to, with --to URL or `cluster.database` in the config");
  }
  const auto lock = try_lock_state(config.state);
  if (lock && !*lock) {
    return fail(Fault::conflict, "stop the node first; its workers go on, and will be adopted");
  }
  const auto server = url ? sql::Server{*url} : server_of(config.cluster.value_or(Cluster{}));
  if (std::error_code missing; !std::filesystem::exists(database_in(config.state), missing)) {
    return fail(Fault::not_found, "no run has been stored in " + config.state.string());
  }
  return identity_of(config.state).and_then([&](const std::string& identity) {
    return relocate(config.state, server, name, identity);
  });
} catch (const sql::Error& failed) {
  return tl::unexpected(failed.failure());
}

Outcome migrate(const Invocation& call, const ClusterOptions& given) {
  const auto config = call.config();
  const auto host = config ? this_host() : failure_of(config);
  if (!host) {
    return failure_of(host);
  }
  const auto name = config->cluster ? config->cluster->name : host->name;
  return move_store(*config, given.to, name).map([&](std::int64_t runs) {
    return present(
        call, {{"runs", runs}},
        fmt::format("Moved {} runs. Set `cluster.database`, keep `state`, and start the node.",
                    runs));
  });
}

}  // namespace

void add_cluster_commands(Syntax troupe) {
  auto& given = troupe.keep<ClusterOptions>();
  troupe.command("nodes", "List the nodes of the cluster", list_nodes)
      .command("remove", "Shut a lost or drained node out, and end the work that waits for it",
               [&](const auto& call) { return remove_node(call, given.removed); })
      .option("NAME", given.removed, "The node")
      .required();
  troupe
      .command("drain", "Let a node finish its work and take no more",
               [&](const auto& call) { return drain(call, given); })
      .option("--node", given.node, "By default this one")
      .flag("--detach", given.detach, "Do not wait until its work is done")
      .flag("--undo", given.undo, "Let it take work again");
  troupe
      .command("certs", "Make certificates for the nodes of a cluster",
               [&](const auto& call) { return certs(call, given); })
      .only_local()
      .option("DIR", given.folder, "Where to put them. An authority that is there is used again")
      .takes(usage::Takes::folder)
      .required()
      .option("NAME", given.names, "The nodes")
      .required();
  troupe
      .command("migrate", "Move this node's SQLite store into PostgreSQL",
               [&](const auto& call) { return migrate(call, given); })
      .option("--to", given.to, "The URL of an empty database; by default `cluster.database`");
}

}  // namespace troupe::cli
