#include "app/node/warnings.hpp"

#include <map>

#include <fmt/core.h>

#include "drivers/agents/model_access.hpp"
#include "drivers/secrets/secrets.hpp"

namespace troupe {
namespace {

// Returns the secrets by their keys in the config. A provider's count only if a rule needs them,
// and a slash command may call no model.
std::map<std::string, SecretRef> needed_secrets(const Config& config) {
  std::map<std::string, SecretRef> secrets;
  for (const auto& [kind, forge] : config.forges) {
    const auto key = fmt::format("forges.{}.", kind.text);
    if (forge.secret) {
      secrets.emplace(key + "secret", *forge.secret);
    }
    if (forge.token) {
      secrets.emplace(key + "token", *forge.token);
    }
    if (forge.app) {
      secrets.emplace(key + "app.key", forge.app->key);
    }
  }
  for (const auto& rule : config.triggers) {
    const auto* provider = provider_of(rule.run, config);
    if (provider == nullptr || rule.run.command) {
      continue;
    }
    const auto key = fmt::format("providers.{}.", rule.run.model.value().provider);
    if (provider->key) {
      secrets.emplace(key + "key", *provider->key);
    }
    for (const auto& [name, secret] : secrets_among(provider->headers)) {
      secrets.emplace(fmt::format("{}headers.{}", key, name), secret);
    }
  }
  if (config.notify) {
    secrets.emplace("notify.url", config.notify->url);
  }
  return secrets;
}

}  // namespace

std::vector<std::string> node_warnings(const Config& config) {
  auto warnings = notices(config);
  for (const auto& [key, secret] : needed_secrets(config)) {
    if (const auto value = read_secret(secret); !value) {
      warnings.push_back(
          fmt::format("`{}` is missing, so what needs it will fail: {}.", key, value.error()));
    }
  }
  return warnings;
}

}  // namespace troupe
