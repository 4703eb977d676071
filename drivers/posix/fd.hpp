#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <unistd.h>

#include "messages/failure.hpp"

namespace troupe {

// An Fd owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.release()) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  Fd(const Fd&) = delete;
  Fd& operator=(const Fd&) = delete;
  ~Fd() { close(); }

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  int release() { return std::exchange(fd_, -1); }
  void close() {
    if (fd_ >= 0) {
      ::close(release());
    }
  }

 private:
  int fd_ = -1;
};

struct Pipe {
  Fd reader;
  Fd writer;
};

Result<Pipe> make_pipe();

// Makes a file that holds these bytes, and is on no disk.
Result<Fd> memory_file(std::string_view bytes);

void make_nonblocking(const Fd& fd);

// Makes a failure whose message is "cannot ACTION: " and the text of errno.
tl::unexpected<Failure> system_failure(std::string_view action);

// Returns false, with errno set, unless every byte was written.
bool write_all(int fd, std::string_view bytes);

// Reads once, and returns an empty string if nothing is ready. At the end of the stream, it also
// closes `fd`.
std::string read_chunk(Fd& fd);

// Reads until the stream ends or fails, or `limit` bytes have been read. Unless it failed, errno is
// 0.
std::string read_up_to(int fd, std::size_t limit);

}  // namespace troupe
