#pragma once

#include "drivers/posix/fd.hpp"

namespace troupe {

// Makes two connected Unix sockets. Either end can be read and written.
Result<Pipe> make_socket_pair();

Result<Done> send_descriptor(int socket, const Fd& fd);

// Waits for a descriptor. The result is empty if the socket closes first.
Fd receive_descriptor(int socket);

}  // namespace troupe
