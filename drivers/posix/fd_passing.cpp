#include "drivers/posix/fd_passing.hpp"

#include <array>
#include <cstring>

#include <sys/socket.h>

namespace troupe {
namespace {

// An FdMessage is a message of one byte, with room for one descriptor beside it.
struct FdMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
};

}  // namespace

Result<Pipe> make_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return system_failure("make a pair of sockets");
  }
  return Pipe{Fd(ends[0]), Fd(ends[1])};
}

Result<Done> send_descriptor(int socket, const Fd& fd) {
  FdMessage fd_message;
  cmsghdr* header = CMSG_FIRSTHDR(&fd_message.message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(sizeof(int));
  const int number = fd.get();
  std::memcpy(CMSG_DATA(header), &number, sizeof number);
  if (::sendmsg(socket, &fd_message.message, MSG_NOSIGNAL) != 1) {
    return system_failure("pass a descriptor");
  }
  return Done{};
}

Fd receive_descriptor(int socket) {
  FdMessage fd_message;
  int number = -1;
  if (::recvmsg(socket, &fd_message.message, MSG_CMSG_CLOEXEC) == 1) {
    const cmsghdr* header = CMSG_FIRSTHDR(&fd_message.message);
    if (header != nullptr && header->cmsg_type == SCM_RIGHTS) {
      std::memcpy(&number, CMSG_DATA(header), sizeof number);
    }
  }
  return Fd(number);
}

}  // namespace troupe
