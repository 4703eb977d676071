#include <set>

#include "app/setup/checks.hpp"
#include "drivers/forges/forge.hpp"
#include "drivers/runtime/secrets.hpp"

namespace troupe::setup {
namespace {

std::vector<std::string> named_repositories(const Config& config, ForgeKind kind) {
  std::set<std::string> names;
  for (const auto& rule : config.triggers) {
    if (rule.forge && rule.forge->forge == kind) {
      names.insert(rule.forge->repos.begin(), rule.forge->repos.end());
    }
  }
  std::erase_if(names, [](const auto& name) { return name.find_first_of("*?[") != name.npos; });
  return {names.begin(), names.end()};
}

}  // namespace

void check_forges(const Checkup& checkup) {
  for (const auto& [kind, settings] : checkup.config.forges) {
    const std::string check(name_of(kind));
    if (const auto secret = read_secret(settings.secret)) {
      checkup.add(Health::ok, check, "the webhooks' secret can be read");
    } else {
      checkup.add(Health::failed, check, "the webhooks' secret is missing: " + secret.error(),
                  "put there the secret that the forge's webhook has");
    }
    if (const auto token = settings.token ? read_secret(*settings.token) : ""; !token) {
      checkup.add(Health::failed, check, token.error(),
                  "put there an access token of the account that Troupe is to act as");
      continue;
    }
    const auto api = forges::driver_of(kind).connect(settings);
    for (const auto& [ok, message] : api->check(named_repositories(checkup.config, kind))) {
      checkup.add(ok ? Health::ok : Health::failed, check, message);
    }
  }
}

}  // namespace troupe::setup
