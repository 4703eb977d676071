#include "app/node/joining.hpp"

#include "actors/cluster/membership.hpp"
#include "app/node/state_folder.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/store/relocation.hpp"
#include "drivers/store/store.hpp"
#include "drivers/workspace/contents.hpp"

namespace troupe {
namespace {

Result<std::string> identity_of(const std::filesystem::path& state) {
  const auto file = identity_in(state);
  if (auto known = read_regular_file(file, 64)) {
    return std::move(*known);
  }
  const auto made = RunId::generate().text;
  return layers::write_whole(file, [&](int fd) { return write_all(fd, made); }).map([&](Done) {
    return made;
  });
}

Result<Papers> papers_of(const Cluster& cluster, const std::filesystem::path& state) {
  auto identity =
      check_nothing_to_relocate(state).and_then([&](Done) { return identity_of(state); });
  if (!identity) {
    return failure_of(identity);
  }
  if (!cluster.tls) {
    return Papers{std::move(*identity)};
  }
  return load_credentials(*cluster.tls).map([&](Credentials credentials) {
    return Papers{std::move(*identity), std::move(credentials)};
  });
}

}  // namespace

Result<Papers> enter_store(const Config& config, const Host& host) {
  auto papers = config.cluster ? papers_of(*config.cluster, config.state) : Papers{};
  auto store = papers ? Store::open(config, sql::Access::read_write) : failure_of(papers);
  const auto joined = store.and_then([&](Store& opened) {
    return config.cluster ? opened.execute(lease_request(config, papers->identity, host.boot_id))
                          : Done{};
  });
  return joined ? std::move(papers) : failure_of(joined);
}

}  // namespace troupe
