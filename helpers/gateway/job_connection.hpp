#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "drivers/posix/fd.hpp"
#include "helpers/gateway/rules/http.hpp"
#include "messages/time.hpp"

namespace troupe::gateway {

// A JobConnection is the server's side of one HTTP/1.1 connection from the job. Reads and writes
// block, which holds a provider back while the job does not read.
class JobConnection {
 public:
  static constexpr std::size_t max_body_bytes = 32UL << 20;

  explicit JobConnection(Fd socket);
  JobConnection(const JobConnection&) = delete;
  JobConnection& operator=(const JobConnection&) = delete;
  ~JobConnection();

  // Waits for another request. Returns false once the connection cannot be used again.
  bool await_request();

  Checked<RequestHead> read_head();

  // Returns the most bytes that read_body() will hold.
  [[nodiscard]] std::size_t body_bound() const;
  Checked<std::string> read_body();

  // A reply that is begun and not ended looks truncated to the job. Its head is sent with the first
  // part, which may be empty, since each write wakes the job.
  void begin_reply(const ReplyHead& head);
  void send_part(std::string_view bytes);
  void end_reply();

  // A tunnel takes the bytes that were received beyond the head, and reads the rest from the
  // socket.
  std::string take_unread();
  [[nodiscard]] int socket() const { return socket_.get(); }

  // This descriptor becomes readable when the job hangs up.
  [[nodiscard]] int hang_up_fd() const { return hang_up_.get(); }
  [[nodiscard]] bool hangs_up_within(Duration time) const;

 private:
  struct Parser;

  [[nodiscard]] bool may_go_on() const;
  bool receive();
  std::optional<Rejection> parse_until(bool (*is_done)(const Parser&));

  Fd socket_;
  Fd hang_up_;
  std::string unread_;
  std::string unsent_head_;
  std::unique_ptr<Parser> parser_;
  bool reusable_ = true;
};

}  // namespace troupe::gateway
