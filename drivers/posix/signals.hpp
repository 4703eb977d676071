#pragma once

#include <csignal>
#include <initializer_list>

#include <sys/signalfd.h>

#include "drivers/posix/fd.hpp"

namespace troupe {

// Blocks these signals, also in threads that start later, so that they stay pending until they are
// read.
inline sigset_t block_signals(std::initializer_list<int> numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers) {
    sigaddset(&set, number);
  }
  ::pthread_sigmask(SIG_BLOCK, &set, nullptr);
  return set;
}

// Blocks these signals, and returns a descriptor from which they can be polled and read.
inline Fd signal_descriptor(std::initializer_list<int> numbers) {
  const auto set = block_signals(numbers);
  return Fd(::signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
}

}  // namespace troupe
