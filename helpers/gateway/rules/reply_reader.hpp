#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "helpers/gateway/rules/json_scanner.hpp"
#include "helpers/gateway/rules/provider_fault.hpp"
#include "helpers/gateway/rules/reported_usage.hpp"
#include "messages/time.hpp"

namespace troupe::gateway {

// A ReplyReader follows a reply with a successful status, in constant memory. The reply is a JSON
// document or a stream of events.
class ReplyReader final : private JsonScanner::Listener {
 public:
  ReplyReader(ModelApi api, CallSize size) : api_(api), size_(size) {}

  void feed(std::string_view bytes);

  // Whether a first event or the start of the document has come, so that the provider may be at
  // work.
  [[nodiscard]] bool has_begun() const { return begun_; }

  // Whether the model has written or thought anything.
  [[nodiscard]] bool has_output() const { return text_bytes_ > 0 || has_other_output_; }

  // Whether the model has finished or failed. A reply that stops before then was truncated.
  [[nodiscard]] bool is_complete() const { return finished_ || closed_; }

  // Whether usage() is final. In a chat stream, that is one event after the model has finished.
  [[nodiscard]] bool is_settled() const { return closed_ || (finished_ && output_reported_); }

  // Returns the first error in the reply.
  [[nodiscard]] const std::optional<ProviderError>& error() const { return error_; }

  // Whether the provider's safeguards stopped the model.
  [[nodiscard]] bool was_refused() const { return refused_; }

  // Returns the tokens used if the reply stopped now, `elapsed` after the request. They are as
  // reported, or else an estimate. A reply that failed before any output used none.
  [[nodiscard]] Usage usage(Duration elapsed = {}) const;

  [[nodiscard]] const Billing& billing() const { return reported_.billing; }

 private:
  enum class Form : std::uint8_t { unknown, document, events };

  // This holds what one event, or the whole document, says.
  struct EventFields {
    ReportedUsage usage;
    ProviderError error;
    double item_fee_usd = 0;
    bool opening = false;  // This is the opening event, which does not count the output yet.
    bool has_text = false;
    bool ends_item = false;
    bool finishing = false;
    bool closing = false;
    bool failing = false;
  };

  void feed_line(std::string_view part);
  void end_line(char ending);
  void on_scalar(const JsonScanner::Scalar& scalar) override;
  void on_document_end() override;
  void note_type(std::string_view type);
  void note_finish(std::string_view reason);

  ModelApi api_;
  CallSize size_;
  Form form_ = Form::unknown;
  JsonScanner scanner_;
  std::string line_start_;
  bool after_return_ = false;
  EventFields event_;
  ReportedUsage reported_;
  std::optional<ProviderError> error_;
  bool begun_ = false;
  bool has_other_output_ = false;  // The model has begun to reason, or to call a tool.
  bool refused_ = false;
  bool output_reported_ = false;
  bool finished_ = false;
  bool closed_ = false;  // The last event has come.
  std::size_t text_bytes_ = 0;
};

}  // namespace troupe::gateway
