#include "app/node/event_streams.hpp"

#include <algorithm>
#include <future>

#include "drivers/state/attempt_folder.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr Duration between_looks = 250ms;
constexpr Duration between_keep_alives = 15s;
constexpr std::size_t max_streams = 160;
constexpr int max_streams_of_a_caller = 64;
constexpr int max_streams_of_strangers = 16;

bool sees_nothing(const Caller& caller) {
  return caller.scope && caller.scope->folded_names.empty();
}

std::uintmax_t bytes_printed(const AttemptFolder& folder) {
  std::error_code missing;
  return std::filesystem::file_size(folder.stdout_log(), missing) +
         std::filesystem::file_size(folder.stderr_log(), missing);
}

}  // namespace

bool EventStreams::has_room_for(const Caller& caller) {
  const std::scoped_lock lock(mutex_);
  const auto alike = std::ranges::count_if(subscribers_, [&](const auto& other) {
    return other->stream->is_open() &&
           (sees_nothing(caller) ? sees_nothing(other->caller) : other->caller.name == caller.name);
  });
  return subscribers_.size() < max_streams &&
         alike < (sees_nothing(caller) ? max_streams_of_strangers : max_streams_of_a_caller);
}

void EventStreams::add(Caller caller, std::shared_ptr<http::Stream> stream) {
  const std::scoped_lock lock(mutex_);
  if (has_stopped_) {
    stream->close();
    return;
  }
  subscribers_.push_back(
      std::make_shared<Subscriber>(Subscriber{std::move(caller), std::move(stream)}));
  if (!thread_.joinable()) {
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }
  joined_.notify_one();
}

void EventStreams::stop() {
  std::unique_lock lock(mutex_);
  has_stopped_ = true;
  const auto ending = std::move(thread_);
  lock.unlock();  // The thread takes the lock once more before it ends.
}

void EventStreams::run(const std::stop_token& stop) {
  for (std::unique_lock lock(mutex_); joined_.wait(lock, stop, [this] {
         return !subscribers_.empty();
       }) && !stop.stop_requested();) {
    const auto subscribers = subscribers_;
    lock.unlock();
    publish(subscribers);
    lock.lock();
    joined_.wait_for(lock, stop, between_looks, [] { return false; });
    std::erase_if(subscribers_, [](const auto& one) { return !one->stream->is_open(); });
  }
}

Result<RecentChanges> EventStreams::read_changes(
    const std::vector<std::shared_ptr<Subscriber>>& subscribers) {
  ReadRecentChanges request{last_entry_};
  for (const auto& subscriber : subscribers) {
    request.credentials.insert(subscriber->caller.credential);
  }
  const auto answer = std::make_shared<std::promise<Result<RecentChanges>>>();
  readers_.read(
      std::move(request), [answer](auto reply) { answer->set_value(std::move(reply)); }, 5s);
  return answer->get_future().get();
}

// The log of another node's attempt cannot be seen from here, so it is said to grow once a second.
AttemptProgress EventStreams::progress_in(const RecentChanges& changes) {
  const auto second = static_cast<std::uintmax_t>(node_.now().time_since_epoch() / 1s);
  AttemptProgress progress;
  auto before = std::exchange(seen_, {});
  for (const auto& attempt : changes.attempts) {
    const bool is_here = !config_->cluster || attempt.node == node_.name;
    const auto& now = seen_[attempt.id] = {
        attempt.turns, is_here ? bytes_printed({config_->state, attempt.id}) : second};
    if (now.turns != before[attempt.id].turns) {
      progress.spent.push_back(attempt);
    }
    if (now.printed != before[attempt.id].printed) {
      progress.printed.push_back(attempt);
    }
  }
  return progress;
}

// A stream is closed whenever its caller's rights may have changed. The client then opens another,
// and so is authenticated anew.
void EventStreams::publish(const std::vector<std::shared_ptr<Subscriber>>& subscribers) {
  const auto changes = read_changes(subscribers);
  if (!changes) {
    std::ranges::for_each(subscribers, [](const auto& one) { one->stream->close(); });
    return;
  }
  last_entry_ = changes->last;
  const auto config = node_.config.get();
  const bool was_reloaded = std::exchange(config_, config) != config;
  const bool has_new_repository =
      std::exchange(repositories_, changes->repositories) != changes->repositories;
  const auto progress = progress_in(*changes);
  const auto now = node_.now();
  for (const auto& subscriber : subscribers) {
    auto& [caller, stream, is_new, last_sent] = *subscriber;
    const bool is_valid =
        (caller.is_owner || changes->valid_credentials.contains(caller.credential)) &&
        now < caller.checked_until.value_or(Instant::max());
    if (!is_valid || (!is_new && (was_reloaded || (caller.scope && has_new_repository)))) {
      stream->close();
      continue;
    }
    const auto data = std::exchange(is_new, false)
                          ? visible_change({.is_complete = false}, {}, caller.scope)
                          : visible_change(*changes, progress, caller.scope);
    if (data || std::chrono::abs(now - last_sent) >= between_keep_alives) {
      stream->send(data ? "data: " + *data + "\n\n" : ":\n\n");
      last_sent = now;
    }
  }
}

}  // namespace troupe
