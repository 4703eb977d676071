#include "messages/run_spec.hpp"

namespace troupe {

std::map<std::string, SecretRef> secrets_among(const std::map<std::string, EnvValue>& values) {
  std::map<std::string, SecretRef> secrets;
  for (const auto& [name, value] : values) {
    if (const auto* secret = std::get_if<SecretRef>(&value)) {
      secrets.emplace(name, *secret);
    }
  }
  return secrets;
}

}  // namespace troupe
