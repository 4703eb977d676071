#include "config/config.hpp"

namespace troupe {

std::vector<std::string> notices(const Config& config) {
  if (config.cluster && config.cluster->listen && !config.cluster->tls) {
    return {"`cluster.listen` stays closed without `cluster.tls`; `troupe certs` makes the files."};
  }
  return {};
}

}  // namespace troupe
