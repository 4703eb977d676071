#include "config/blocks/blocks.hpp"
#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"
#include "config/document/text.hpp"

// Only key names and basic types are checked here. No value is kept.
namespace troupe::reading {
namespace {

bool check_address(const Value& value) {
  const auto address = as_name(value);
  if (!address) {
    return false;
  }
  const auto parts = split(*address, ':');
  if (parts.size() < 2 || !parse_number<std::uint16_t>(parts.back())) {
    value.reject("must be a host and a port, such as 127.0.0.1:8740");
  }
  return true;
}

void check_notify(Fields& notify) {
  as_secret(notify["url"], "/");
  as_names(notify["on"]);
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
  if (check_address(top["listen"])) {
    config.unavailable.insert(Feature::listen);
  }
  const auto block = [&](std::string_view key, Feature feature, void (*check)(Fields&)) {
    read_fields(top[key], check);
    if (!top[key].is_empty()) {
      config.unavailable.insert(feature);
    }
  };
  block("notify", Feature::notify, check_notify);
  block("cluster", Feature::cluster, check_cluster);
}

}  // namespace troupe::reading
