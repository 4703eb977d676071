#include <map>

#include <boost/crc.hpp>
#include <sys/utsname.h>

#include "config/blocks/blocks.hpp"
#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"

namespace troupe::reading {
namespace {

std::string host_name() {
  utsname system{};
  return ::uname(&system) == 0 ? system.nodename : "";
}

void read_tls(Fields& fields, TlsFiles& tls, const std::filesystem::path& root) {
  constexpr std::string_view advice = "give the file that `troupe certs` made";
  assign(tls.ca, as_path(fields["ca"].required(advice), root));
  assign(tls.cert, as_path(fields["cert"].required(advice), root));
  assign(tls.key, as_path(fields["key"].required(advice), root));
}

void read_member(Fields& fields, Cluster& cluster, const std::filesystem::path& root) {
  assign(cluster.database,
         as_secret(fields["database"].required("say where PostgreSQL's URL is"), root));
  cluster.name = as_id(fields["name"]).value_or(host_name());
  if (!is_id(cluster.name)) {
    fields["name"].reject("is missing, and the host's name is not " + std::string(id_form));
  }
  cluster.labels = as_ids(fields["labels"]);
  cluster.listen = as_address(fields["listen"]);
  const auto ip = cluster.listen.value_or(ListenAddress{}).ip;
  cluster.advertise =
      as_name(fields["advertise"]).value_or(ip == "0.0.0.0" || ip == "::" ? host_name() : ip);
  assign(cluster.lease, as_duration(fields["lease"], std::chrono::seconds(1)));
  read_fields(fields["tls"], [&](Fields& tls) { read_tls(tls, cluster.tls.emplace(), root); });
}

// The checksum does not depend on the format, the comments or the order of keys.
void add_to_checksum(const Node& node, boost::crc_32_type& sum) {
  std::multimap<std::string_view, const Node*> children;
  for (const auto& child : node.children) {
    children.emplace(child.key, child.node.get());
  }
  sum.process_bytes(node.text.data(), node.text.size());
  for (const auto& [key, child] : children) {
    sum.process_bytes(key.data(), key.size());
    sum.process_byte('(');
    add_to_checksum(*child, sum);
    sum.process_byte(')');
  }
}

}  // namespace

void read_cluster(const Value& block, Config& config) {
  if (!block.is_empty()) {
    read_fields(
        block, [&](Fields& fields) { read_member(fields, config.cluster.emplace(), config.root); });
  }
}

void note_rules(const Value& rules, Config& config) {
  boost::crc_32_type sum(config.rules_checksum);
  add_to_checksum(rules.node(), sum);
  config.rules_checksum = sum.checksum();
}

}  // namespace troupe::reading
