#include "config/blocks/blocks.hpp"
#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"
#include "config/document/text.hpp"

// Only key names and basic types are checked here. No value is kept.
namespace troupe::reading {
namespace {

void check_address(const Value& value) {
  const auto address = as_name(value);
  if (!address) {
    return;
  }
  const auto parts = split(*address, ':');
  if (parts.size() < 2 || !parse_number<std::uint16_t>(parts.back())) {
    value.reject("must be a host and a port, such as 127.0.0.1:8740");
  }
}

void check_cluster(Fields& cluster) {
  as_secret(cluster["database"], "/");
  as_name(cluster["name"]);
  as_names(cluster["labels"]);
  check_address(cluster["listen"]);
  as_duration(cluster["lease"]);
  read_fields(cluster["tls"], [](Fields& tls) {
    for (const auto* key : {"ca", "cert", "key"}) {
      as_name(tls[key]);
    }
  });
}

}  // namespace

void read_unavailable(Fields& top, Config& config) {
  read_fields(top["cluster"], check_cluster);
  if (!top["cluster"].is_empty()) {
    config.unavailable.insert(Feature::cluster);
  }
}

}  // namespace troupe::reading
