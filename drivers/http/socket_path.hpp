#pragma once

#include <filesystem>
#include <string>

#include "drivers/posix/files.hpp"

namespace troupe::http {

// A socket's address holds only 107 bytes, so a socket is named through its open folder.
struct SocketPath {
  Fd folder;
  std::string address;

  static Result<SocketPath> of(const std::filesystem::path& socket) {
    return open_folder(socket.parent_path()).map([&](Fd fd) {
      auto short_path =
          "/proc/self/fd/" + std::to_string(fd.get()) + '/' + socket.filename().string();
      return SocketPath{std::move(fd), std::move(short_path)};
    });
  }
};

}  // namespace troupe::http
