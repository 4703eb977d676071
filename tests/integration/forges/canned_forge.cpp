#include "tests/integration/forges/canned_forge.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <system_error>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace troupe::forges {

CannedForge::CannedForge(std::string_view kind, const std::string& suffix)
    : listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (::bind(listener_, generic, size) != 0 || ::listen(listener_, 4) != 0 ||
      ::getsockname(listener_, generic, &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot listen on loopback");
  }
  url_ = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  use_token("first");
  const auto kinds = names(ForgeType{});
  const SecretRef token{.source = SecretRef::Source::env, .name = "CANNED_FORGE_TOKEN"};
  api_ = driver_of(std::ranges::find(kinds, kind, &Named<ForgeType>::name)->value)
             .connect({.url = url_ + suffix, .token = token});
  thread_ = std::thread([this] {
    for (int peer = 0; (peer = ::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      serve(peer);
      ::close(peer);
    }
  });
}

CannedForge::~CannedForge() {
  ::shutdown(listener_, SHUT_RDWR);
  thread_.join();
  ::close(listener_);
}

void CannedForge::answer(const std::string& path, const std::string& json, int status) {
  const std::scoped_lock lock(mutex_);
  answers_[path] = {status, json};
}

void CannedForge::answer_page(const std::string& path, const std::string& json,
                              const std::string& next) {
  const std::scoped_lock lock(mutex_);
  answers_[path] = {200, json, "Link: <" + url_ + "/any?" + next + ">; rel=\"next\"\r\n"};
}

void CannedForge::use_token(const std::string& token) {
  ::setenv("CANNED_FORGE_TOKEN", token.c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
}

int CannedForge::calls() const { return static_cast<int>(targets().size()); }

std::vector<std::string> CannedForge::targets() const {
  const std::scoped_lock lock(mutex_);
  return targets_;
}

void CannedForge::serve(int connection) {
  std::string request;
  while (request.find("\r\n\r\n") == std::string::npos) {
    std::array<char, 4096> buffer{};
    const auto count = ::read(connection, buffer.data(), buffer.size());
    if (count <= 0) {
      return;
    }
    request.append(buffer.data(), static_cast<std::size_t>(count));
  }
  const auto start = request.find('/');
  const std::scoped_lock lock(mutex_);
  const auto target = request.substr(start, request.find(' ', start) - start);
  targets_.push_back(target);
  const auto& [status, body, headers] =
      answers_[answers_.contains(target) ? target : target.substr(0, target.find('?'))];
  const auto response = "HTTP/1.1 " + std::to_string(status) + " \r\n" + headers +
                        "Connection: close\r\nContent-Length: " + std::to_string(body.size()) +
                        "\r\n\r\n" + body;
  ::send(connection, response.data(), response.size(), MSG_NOSIGNAL);
}

}  // namespace troupe::forges
