#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "drivers/posix/fd.hpp"
#include "drivers/posix/line_splitter.hpp"
#include "drivers/secrets/secret_mask.hpp"
#include "helpers/keeper/capped_log.hpp"

namespace troupe {

// A pipe from one of the keeper's children.
class ChildPipe {
 public:
  using OnChunk = std::function<void(std::string_view)>;

  // Returns the child's end.
  Result<Fd> open(OnChunk on_chunk);

  [[nodiscard]] int fd() const { return pipe_.get(); }

  // Reads once, without waiting, and says whether there was anything.
  bool read();

  // Reads what is there, up to a bound, since a process outside the tree may have been handed the
  // pipe.
  void drain();

 private:
  Fd pipe_;
  OnChunk on_chunk_;
};

// Makes chunks into a call for each line.
ChildPipe::OnChunk by_lines(ChildPipe::OnChunk on_line);

// One of the worker's two logs.
struct MaskedLog {
  SecretMask mask;
  CappedLog log;
};

}  // namespace troupe
