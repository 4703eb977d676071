#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "drivers/agents/gateway/rules/json_scanner.hpp"
#include "messages/metering.hpp"

namespace troupe::gateway {

// Follows a successful reply, a JSON document or a stream of events, in constant memory.
class ReplyReader final : private JsonScanner::Listener {
 public:
  ReplyReader(ModelApi api, std::size_t request_bytes) : api_(api), request_bytes_(request_bytes) {}

  void feed(std::string_view bytes);

  // Whether the model has said that it is finished. A reply that stops before then was cut.
  [[nodiscard]] bool is_complete() const { return finished_ || closed_; }

  // Whether usage() is final. In a chat stream, that is one event after the model has finished.
  [[nodiscard]] bool is_settled() const { return closed_ || (finished_ && output_reported_); }

  // The tokens used if the reply stopped here: as reported, or else an estimate.
  [[nodiscard]] Usage usage() const;

 private:
  enum class Form : std::uint8_t { unknown, document, events };

  // What one event, or the document, says. Input is counted as the API counts it.
  struct Statement {
    Usage usage;
    Usage iterations;      // Anthropic leaves some, such as a compaction, out of `usage`.
    bool opening = false;  // The output has yet to be counted.
    bool finishing = false;
    bool closing = false;
  };

  void feed_line(std::string_view part);
  void end_line(char ending);
  void on_scalar(const JsonScanner::Scalar& scalar) override;
  void on_document_end() override;
  void read_count(std::string_view path, std::string_view text);

  ModelApi api_;
  std::size_t request_bytes_;
  Form form_ = Form::unknown;
  JsonScanner scanner_;
  std::string line_start_;
  bool after_return_ = false;
  Statement statement_;
  Usage reported_;
  bool output_reported_ = false;
  bool finished_ = false;
  bool closed_ = false;  // The last event has come.
  std::size_t text_bytes_ = 0;
};

}  // namespace troupe::gateway
