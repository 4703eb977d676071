#include "drivers/runtime/forge_lines.hpp"

#include <map>
#include <mutex>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

namespace troupe {

struct ForgeLines::State {
  std::mutex mutex;
  std::map<ForgeKind, std::pair<Forge, std::shared_ptr<forges::Api>>> apis;
  std::map<std::pair<ForgeKind, ForgeLane>, boost::asio::thread_pool> threads;
};

ForgeLines::ForgeLines() : state_(std::make_unique<State>()) {}

// While `state_` is still whole, since work that is under way uses it.
ForgeLines::~ForgeLines() { state_->threads.clear(); }

void ForgeLines::post(ForgeKind forge, ForgeLane lane, std::function<void()> work) {
  const std::scoped_lock lock(state_->mutex);
  boost::asio::post(state_->threads.try_emplace({forge, lane}, 1).first->second, std::move(work));
}

Asked<std::shared_ptr<forges::Api>> ForgeLines::api(ForgeKind forge, const Config& config) {
  const auto settings = config.forges.find(forge);
  if (settings == config.forges.end()) {
    return tl::unexpected(ForgeError{ForgeError::Kind::denied, "the config no longer has forges." +
                                                                   std::string(name_of(forge))});
  }
  const std::scoped_lock lock(state_->mutex);
  auto& [known, api] = state_->apis[forge];
  if (!api || known != settings->second) {
    known = settings->second;
    api = forges::driver_of(forge).connect(known);
  }
  return api;
}

}  // namespace troupe
