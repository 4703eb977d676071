// These tests cover the public server's limits on bodies, and a client that loses its server, over
// real sockets.

#include <fstream>

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <sys/socket.h>

#include "drivers/http/client.hpp"
#include "drivers/http/server.hpp"
#include "drivers/posix/fd.hpp"

namespace troupe::http {
namespace {

using testing::EndsWith;
using testing::StartsWith;

constexpr std::size_t mebibyte = 1UL << 20;
constexpr std::size_t limit = 25 * mebibyte;
constexpr int timeout_ms = 60'000;

std::string head(const std::string& headers, const std::string& path = "/hook") {
  return "POST " + path + " HTTP/1.1\r\nConnection: close\r\n" + headers + "\r\n\r\n";
}

std::string length(std::size_t bytes) { return "Content-Length: " + std::to_string(bytes); }

std::string chunks(std::size_t mebibytes) {
  std::string body;
  for (std::size_t count = 0; count < mebibytes; ++count) {
    body += "100000\r\n" + std::string(mebibyte, 'x') + "\r\n";
  }
  return body;
}

void transmit(const Fd& client, std::string_view bytes) {
  ASSERT_EQ(::send(client.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
}

// Returns what arrives up to `end`, or until the server has no more to say.
std::string receive(const Fd& client, std::string_view end = "") {
  std::string text;
  pollfd waiting{client.get(), POLLIN, 0};
  for (char c = 0; (end.empty() || !text.ends_with(end)) && ::poll(&waiting, 1, timeout_ms) == 1 &&
                   ::read(client.get(), &c, 1) == 1;) {
    text += c;
  }
  return text;
}

std::size_t address_space() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * static_cast<std::size_t>(::getpagesize());
}

class PublicServer : public testing::Test {
 protected:
  // A socket that is bound but does not listen keeps a port for this test.
  void SetUp() override {
    const int on = 1;
    socklen_t size = sizeof address_;
    ::setsockopt(holder_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    ASSERT_EQ(::bind(holder_.get(), address(), size), 0);
    ::getsockname(holder_.get(), address(), &size);
    Service service{
        .admit = [](const Request& request) -> Admission {
          return request.target == "/hook" ? Admission(limit) : tl::unexpected(Response{404});
        },
        .handle =
            [](Request request, const Respond& respond) {
              respond(
                  {202, request.headers["x-event"] + '=' + std::to_string(request.body.size())});
            },
        .reject = [](unsigned status, const std::string& why) { return Response{status, why}; }};
    server_ = Server::listen("127.0.0.1", ntohs(address_.sin_port), std::move(service)).value();
  }

  Fd begin(std::string_view bytes) {
    Fd client(::socket(AF_INET, SOCK_STREAM, 0));
    EXPECT_EQ(::connect(client.get(), address(), sizeof address_), 0);
    transmit(client, bytes);
    return client;
  }

  std::string exchange(std::string_view bytes) { return receive(begin(bytes)); }

 private:
  sockaddr* address() { return static_cast<sockaddr*>(static_cast<void*>(&address_)); }

  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  Fd holder_{::socket(AF_INET, SOCK_STREAM, 0)};
  std::unique_ptr<Server> server_;
};

TEST_F(PublicServer, TakesABodyOfExactlyTheLimitWithItsHeaders) {
  EXPECT_THAT(
      exchange(head("X-EVENT: a\r\nx-event: b\r\n" + length(limit)) + std::string(limit, 'x')),
      EndsWith("a, b=" + std::to_string(limit)));
  EXPECT_THAT(exchange(head("Transfer-Encoding: chunked") + chunks(25) + "0\r\n\r\n"),
              EndsWith("=" + std::to_string(limit)));
}

TEST_F(PublicServer, RefusesFromTheHeadAlone) {
  EXPECT_THAT(exchange(head(length(limit + 1))), StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(exchange(head("Expect: 100-continue\r\n" + length(limit + 1))),
              StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(exchange(head(length(5), "/other")), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(exchange(head("Transfer-Encoding: chunked") + chunks(25) + "1\r\n"),
              StartsWith("HTTP/1.1 413"));
}

TEST_F(PublicServer, AClientThatSendsEverythingFirstStillGetsTheRefusal) {
  EXPECT_THAT(exchange(head(length(2 * limit)) + std::string(2 * limit, 'x')),
              StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(exchange(head("Transfer-Encoding: chunked") + chunks(50)),
              StartsWith("HTTP/1.1 413"));
}

TEST_F(PublicServer, ADeclaredLengthTakesNoMemory) {
  EXPECT_THAT(exchange(head(length(1)) + 'x'), EndsWith("=1"));
  const auto before = address_space();
  std::vector<Fd> clients;
  for (int count = 0; count < 40; ++count) {
    clients.push_back(begin(head("Expect: 100-continue\r\n" + length(limit)) + 'x'));
    EXPECT_THAT(receive(clients.back(), "\r\n\r\n"), StartsWith("HTTP/1.1 100"));
  }
  EXPECT_THAT(exchange(head(length(1)) + 'x'), EndsWith("=1"));
  EXPECT_LT(address_space(), before + 4 * limit);
}

TEST_F(PublicServer, BodiesTogetherAreBoundedAndTheLargestGivesWay) {
  std::vector<Fd> uploads;
  for (const auto sent : {limit - 1, limit - mebibyte, limit - mebibyte, limit - mebibyte}) {
    uploads.push_back(begin(head(length(limit)) + std::string(sent, 'x')));
  }
  const auto last = begin(head(length(limit)) + std::string(10 * mebibyte, 'x'));
  EXPECT_THAT(receive(uploads[0]), StartsWith("HTTP/1.1 503"));
  transmit(last, std::string(15 * mebibyte, 'x'));
  EXPECT_THAT(receive(last), StartsWith("HTTP/1.1 202"));
}

TEST_F(PublicServer, ABodyThatStallsIsDropped) {
  const auto client = begin(head(length(2)) + 'x');
  pollfd waiting{client.get(), POLLIN, 0};
  ASSERT_EQ(::poll(&waiting, 1, timeout_ms), 1);
  EXPECT_EQ(receive(client), "");
}

TEST(HttpClient, ItDoesNotWaitAgainForAServerThatHasGone) {
  const auto socket = testing::TempDir() + "troupe-" + std::to_string(::getpid()) + ".sock";
  auto server = Server::listen(socket, {}).value();
  const auto client = Client::connect(socket).value();
  server.reset();
  for (int tries = 0; tries < 3; ++tries) {
    const auto answer = client->send({"GET", "/"});
    ASSERT_FALSE(answer);
    EXPECT_THAT(answer.error().message, testing::Not(testing::HasSubstr("timeout")));
  }
}

}  // namespace
}  // namespace troupe::http
