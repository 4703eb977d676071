#include "app/setup/checks.hpp"
#include "drivers/cluster/certificates.hpp"
#include "drivers/store/relocation.hpp"
#include "drivers/store/store.hpp"

namespace troupe::setup {
namespace {

void check_members(const Checkup& checkup) {
  const auto members =
      Store::open(checkup.config, sql::Access::read_only).and_then([](Store store) {
        return store.execute(ListNodes{});
      });
  if (!members && members.error().fault != Fault::not_found) {
    checkup.add(Health::failed, "cluster", members.error().message);
    return;
  }
  checkup.add(Health::ok, "cluster", "PostgreSQL answers");
  for (const auto& member : members.value_or(std::vector<Member>())) {
    const auto& name = member.facts.name;
    if (member.state == NodeState::lost) {
      checkup.add(Health::note, "cluster", "the node " + name + " is lost");
    } else if (member.rules_differ) {
      checkup.add(Health::failed, "cluster", "the rules of " + name + " differ from its peers'",
                  "give all nodes the same triggers, defaults, budgets, chain, loop and timezone, "
                  "and use `troupe reload` on each");
    }
  }
}

}  // namespace

void check_cluster(const Checkup& checkup) {
  const auto& cluster = checkup.config.cluster;
  if (!cluster) {
    return;
  }
  if (const auto alone = check_nothing_to_relocate(checkup.config.state); !alone) {
    checkup.add(Health::failed, "cluster", alone.error().message);
  }
  check_members(checkup);
  if (cluster->tls) {
    const auto loaded = load_credentials(*cluster->tls);
    loaded ? checkup.add(Health::ok, "cluster", "the certificate is valid")
           : checkup.add(Health::failed, "cluster", loaded.error().message,
                         "`troupe certs` makes these files");
  }
}

}  // namespace troupe::setup
