#include "helpers/keeper/streams.hpp"

namespace troupe {
namespace {

constexpr int max_drained_chunks = 64;
constexpr std::size_t max_line = 64UL * 1024;

}  // namespace

Result<Fd> ChildPipe::open(OnChunk on_chunk) {
  return make_pipe().map([&](Pipe pipe) {
    make_nonblocking(pipe.reader);
    pipe_ = std::move(pipe.reader);
    on_chunk_ = std::move(on_chunk);
    return std::move(pipe.writer);
  });
}

bool ChildPipe::read() {
  const auto chunk = pipe_ ? read_chunk(pipe_) : "";
  if (!chunk.empty()) {
    on_chunk_(chunk);
  }
  return !chunk.empty();
}

void ChildPipe::drain() {
  for (int chunk = 0; chunk < max_drained_chunks && read(); ++chunk) {
  }
}

ChildPipe::OnChunk by_lines(ChildPipe::OnChunk on_line) {
  return [lines = LineSplitter(max_line), on_line = std::move(on_line)](auto chunk) mutable {
    lines.feed(chunk, on_line);
  };
}

}  // namespace troupe
