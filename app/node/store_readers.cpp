#include "app/node/store_readers.hpp"

#include <optional>

namespace troupe {
namespace {

// Each has a connection, and a cluster's nodes share the connections that PostgreSQL allows.
constexpr std::size_t reader_threads = 3;

}  // namespace

StoreReaders::StoreReaders(caf::actor_system& system, const NodeContext& node)
    : node_(node), threads_(system, reader_threads) {}

Result<Done> StoreReaders::with_store(const std::function<Result<Done>(Store&)>& use) const {
  // The connection closes when its thread ends, so an idle node holds none.
  thread_local std::optional<Store> connection;
  const bool is_new = !connection;
  if (is_new) {
    auto opened = Store::open(*node_.config.get(), sql::Access::read_only);
    if (!opened) {
      return failure_of(opened);
    }
    connection.emplace(std::move(*opened));
  }
  auto used = use(*connection);
  if (used || is_callers_fault(used.error().fault)) {
    return used;
  }
  connection.reset();
  return is_new ? used : with_store(use);
}

}  // namespace troupe
