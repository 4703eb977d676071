#include "drivers/store/news.hpp"

#include <array>
#include <set>

#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "drivers/posix/fd.hpp"
#include "drivers/store/postgres/connection.hpp"
#include "drivers/store/recipients.hpp"
#include "drivers/store/store.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

using Heard = std::function<void(std::vector<EventKind>)>;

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
      const auto colon = words[at].rfind(':');
      const auto node = words[at].substr(0, colon);
      // A newer Troupe may know more kinds.
      if (const auto kind = from_name<EventKind>(words[at].substr(colon + 1));
          kind && (node == own_name || node == every_node)) {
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

// The text is the sender's name, and then words of the form NODE:KIND.
std::string news_of(Transaction& tx) {
  constexpr std::size_t max_bytes = 7000;  // PostgreSQL takes 8000.
  std::string addressed;
  std::set<std::string> for_all;
  for (const auto& [node, kind] : find_recipients(tx)) {
    addressed += fmt::format(" {}:{}", node, name_of(kind));
    for_all.insert(fmt::format(" {}:{}", every_node, name_of(kind)));
  }
  if (addressed.size() > max_bytes) {
    addressed = fmt::to_string(fmt::join(for_all, ""));
  }
  return addressed.empty() ? "" : tx.node + addressed;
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

}  // namespace troupe
