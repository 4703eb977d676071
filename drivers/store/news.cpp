#include "drivers/store/news.hpp"

#include <algorithm>
#include <array>

#include <poll.h>
#include <sys/eventfd.h>

#include "drivers/posix/fd.hpp"
#include "drivers/store/postgres/connection.hpp"
#include "drivers/store/store.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

using Heard = std::function<void(std::vector<EventKind>)>;

constexpr auto newsworthy = [] {
  using enum EventKind;
  return std::array{submitted,       requeued,         resumed,         ended,
                    retry_scheduled, loop_ended,       changes_settled, changes_pending,
                    publication_due, follow_up_due,    exec_decided,    exec_cancelling,
                    exec_finished,   cancel_requested, node_lost,       node_draining,
                    message};
}();

constexpr int pause_ms = 500;

// Returns false once the listener is to stop.
bool wait_for(int socket, const Fd& stop, int milliseconds) {
  std::array<pollfd, 2> watched{{{stop.get(), POLLIN}, {socket, POLLIN}}};
  ::poll(watched.data(), watched.size(), milliseconds);
  return watched[0].revents == 0;
}

std::vector<EventKind> take_news(PGconn* connection, std::string_view own_name) {
  std::vector<EventKind> kinds;
  using Notice = std::unique_ptr<PGnotify, decltype(&PQfreemem)>;
  while (const auto notice = Notice(PQnotifies(connection), PQfreemem)) {
    const auto words = reading::split(notice->extra, ' ');
    for (std::size_t at = 1; at < words.size() && words.front() != own_name; ++at) {
      // A newer Troupe may know more kinds.
      if (const auto kind = from_name<EventKind>(words[at])) {
        kinds.push_back(*kind);
      }
    }
  }
  return kinds;
}

// Listens until the connection breaks. The store logs the cause, so this function does not.
void listen(const Cluster& cluster, const Fd& stop, const Heard& heard) try {
  const sql::Connection connection(server_of(cluster));
  connection.send(std::string("LISTEN ") + sql::news_channel);
  heard({});
  while (wait_for(PQsocket(connection.get()), stop, -1) && PQconsumeInput(connection.get()) != 0) {
    if (auto kinds = take_news(connection.get(), cluster.name); !kinds.empty()) {
      heard(std::move(kinds));
    }
  }
} catch (const sql::Error&) {
  return;
}

}  // namespace

std::string news_of(const std::string& node, const std::vector<Event>& events) {
  std::string kinds;
  for (const auto kind : newsworthy) {
    if (std::ranges::count(events, kind, &Event::kind) > 0) {
      kinds.append(" ").append(name_of(kind));
    }
  }
  return kinds.empty() ? "" : node + kinds;
}

std::jthread listen_for_news(const Cluster& cluster, Heard heard) {
  return std::jthread([cluster, heard = std::move(heard)](const std::stop_token& token) {
    const Fd stop(::eventfd(0, EFD_CLOEXEC));
    const std::stop_callback on_stop(token, [&] { ::eventfd_write(stop.get(), 1); });
    for (; !token.stop_requested(); wait_for(-1, stop, pause_ms)) {
      listen(cluster, stop, heard);
    }
  });
}

std::vector<EventKind> newsworthy_kinds() { return {newsworthy.begin(), newsworthy.end()}; }

}  // namespace troupe
