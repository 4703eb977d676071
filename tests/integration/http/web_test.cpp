#include "drivers/http/web.hpp"

#include <future>

#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "drivers/posix/fd.hpp"
#include "drivers/posix/stopping.hpp"

namespace troupe {
namespace {

TEST(Web, ACancelledCallDoesNotWaitForItsTimeout) {
  const Fd listener(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  ASSERT_EQ(::bind(listener.get(), generic, size), 0);
  ASSERT_EQ(::listen(listener.get(), 1), 0);
  ASSERT_EQ(::getsockname(listener.get(), generic, &size), 0);

  std::stop_source stop;
  auto call = std::async(std::launch::async, [&] {
    current_work = stop.get_token();
    return http::fetch({.url = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port))});
  });
  const Fd unanswered(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  stop.request_stop();
  const auto response = call.get();
  ASSERT_FALSE(response);
  EXPECT_EQ(response.error().fault, Fault::unavailable);
  EXPECT_THAT(response.error().message, testing::HasSubstr("aborted"));
}

}  // namespace
}  // namespace troupe
