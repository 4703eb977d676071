#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/monitoring.hpp"

namespace troupe {

struct TlsFiles {
  std::filesystem::path ca;
  std::filesystem::path cert;
  std::filesystem::path key;

  friend bool operator==(const TlsFiles&, const TlsFiles&) = default;
};

struct Cluster {
  SecretRef database;
  std::string name;
  std::vector<std::string> labels;
  std::optional<ListenAddress> listen;  // The port opens only with `tls`.
  std::string advertise;                // Other nodes reach `listen` under this host name.
  std::optional<TlsFiles> tls;
  Duration lease = std::chrono::seconds(30);

  friend bool operator==(const Cluster&, const Cluster&) = default;
};

}  // namespace troupe
