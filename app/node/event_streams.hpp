#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "app/node/store_readers.hpp"
#include "app/node/visible_changes.hpp"
#include "drivers/http/message.hpp"

namespace troupe {

// Tells the clients of GET /v1/events what has changed. One thread reads the journal for all of
// them, a few times a second and only while there are any.
class EventStreams {
 public:
  EventStreams(StoreReaders& readers, const NodeContext& node) : readers_(readers), node_(node) {}

  // Streams hold connections, so they must leave room for webhooks and for other people.
  [[nodiscard]] bool has_room_for(const Caller& caller);

  void add(Caller caller, std::shared_ptr<http::Stream> stream);

  void stop();

 private:
  struct Subscriber {
    Caller caller;
    std::shared_ptr<http::Stream> stream;
    bool is_new = true;
    Instant last_sent;
  };

  // This is what an attempt had done at the last look.
  struct Seen {
    std::int64_t turns = 0;
    std::uintmax_t printed = 0;
  };

  void run(const std::stop_token& stop);
  Result<RecentChanges> read_changes(const std::vector<std::shared_ptr<Subscriber>>& subscribers);
  AttemptProgress progress_in(const RecentChanges& changes);
  void publish(const std::vector<std::shared_ptr<Subscriber>>& subscribers);

  StoreReaders& readers_;
  const NodeContext& node_;
  std::mutex mutex_;
  std::condition_variable_any joined_;
  std::vector<std::shared_ptr<Subscriber>> subscribers_;
  bool has_stopped_ = false;

  // Only the thread uses these.
  std::optional<std::int64_t> last_entry_;
  std::int64_t repositories_ = 0;
  std::shared_ptr<const Config> config_;
  std::map<AttemptId, Seen> seen_;

  std::jthread thread_;
};

}  // namespace troupe
