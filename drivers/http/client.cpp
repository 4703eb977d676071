#include "drivers/http/client.hpp"

#include <cerrno>
#include <functional>
#include <limits>
#include <optional>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/beast/core/basic_stream.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "drivers/http/socket_path.hpp"

namespace troupe::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using Local = asio::local::stream_protocol;
using Error = boost::system::error_code;

class UnixClient final : public Client {
 public:
  Error connect(const std::string& address) {
    Error error;
    buffer_.reserve(64UL * 1024);  // Beast would read a large answer 512 bytes at a time.
    stream_.socket().connect(Local::endpoint(address), error);
    return error;
  }

  // After a read has failed, Asio would hold the next one until the deadline.
  Result<Response> send(const Request& request) override {
    if (broken_) {
      return tl::unexpected(*broken_);
    }
    beast::http::request<beast::http::string_body> message;
    message.method_string(request.method);
    message.target(request.target);
    message.set(beast::http::field::host, "troupe");
    message.set(beast::http::field::content_type, "application/json");
    message.body() = request.body;
    message.prepare_payload();

    beast::http::response_parser<beast::http::string_body> answer;
    answer.body_limit(std::numeric_limits<std::uint64_t>::max());
    Error error;
    const std::function<void(Error, std::size_t)> note = [&](Error e, std::size_t) { error = e; };
    stream_.expires_after(client_timeout);
    beast::http::async_write(stream_, message, note);
    finish();
    // The answer is read even after a failed write, since a server may refuse a request before it
    // has all of it.
    beast::http::async_read(stream_, buffer_, answer, note);
    finish();
    if (error) {
      broken_ = {Fault::unavailable, "the node did not answer: " + error.message()};
      return tl::unexpected(*broken_);
    }
    return Response{answer.get().result_int(), std::move(answer.get().body())};
  }

 private:
  void finish() {
    io_.restart();
    io_.run();
  }

  asio::io_context io_{1};
  beast::basic_stream<Local> stream_{io_};
  beast::flat_buffer buffer_;
  std::optional<Failure> broken_;
};

}  // namespace

Result<std::unique_ptr<Client>> Client::connect(const std::filesystem::path& socket) {
  const auto path = SocketPath::of(socket);
  const Error unreachable(errno, boost::system::system_category());
  auto client = std::make_unique<UnixClient>();
  const Error error = path ? client->connect(path->address) : unreachable;
  if (!error) {
    return client;
  }
  const bool absent = error.value() == ENOENT || error.value() == ECONNREFUSED;
  return fail(absent ? Fault::unavailable : Fault::storage,
              "cannot connect to " + socket.string() + ": " + error.message());
}

}  // namespace troupe::http
