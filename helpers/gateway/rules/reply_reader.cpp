#include "helpers/gateway/rules/reply_reader.hpp"

#include <utility>

#include "helpers/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

constexpr std::string_view data_field = "data:";
constexpr std::size_t kept_line_bytes = 16;

// Prose has some four bytes to a token, and code a little over three.
constexpr std::size_t bytes_per_token = 3;

// Reasoning is paid for and not shown, so an estimate also goes by the elapsed time.
constexpr std::int64_t least_estimated_output = 1000;
constexpr Duration time_per_token{5};

// A stream of the Responses API repeats its text, and the request's settings, under `response`.
bool is_model_text(const JsonScanner::Scalar& scalar) {
  return scalar.text != "null" && !scalar.path.starts_with("/response/") &&
         is_one_of(scalar.path.substr(scalar.path.rfind('/') + 1),
                   {"content", "text", "delta", "arguments", "partial_json", "thinking",
                    "reasoning", "reasoning_content", "refusal"});
}

std::int64_t tokens_in(std::size_t bytes) {
  return static_cast<std::int64_t>((bytes + bytes_per_token - 1) / bytes_per_token);
}

}  // namespace

void ReplyReader::feed(std::string_view bytes) {
  if (form_ == Form::unknown) {
    bytes.remove_prefix(std::min(bytes.size(), bytes.find_first_not_of(" \t\r\n")));
    if (bytes.empty()) {
      return;
    }
    form_ = bytes.front() == '{' ? Form::document : Form::events;
    begun_ = form_ == Form::document;
  }
  if (form_ == Form::document) {
    scanner_.feed(bytes, *this);
    return;
  }
  while (!bytes.empty()) {
    const auto* end =
        std::ranges::find_if(bytes, [](char byte) { return byte == '\n' || byte == '\r'; });
    feed_line({bytes.begin(), end});
    if (end == bytes.end()) {
      return;
    }
    end_line(*end);
    bytes = {end + 1, bytes.end()};
  }
}

void ReplyReader::feed_line(std::string_view part) {
  const auto of_field_name = data_field.size() - std::min(data_field.size(), line_start_.size());
  line_start_.append(part.substr(0, kept_line_bytes - line_start_.size()));
  if (line_start_.starts_with(data_field)) {
    scanner_.feed(part.substr(of_field_name), *this);
  }
}

void ReplyReader::end_line(char ending) {
  const bool rest_of_crlf = line_start_.empty() && after_return_ && ending == '\n';
  if (line_start_.empty() && !rest_of_crlf) {
    // An event that was not JSON must not spoil the next.
    scanner_ = {};
    event_ = {};
  }
  closed_ = closed_ || is_one_of(line_start_, {"data: [DONE]", "data:[DONE]"});
  after_return_ = ending == '\r';
  line_start_.clear();
}

void ReplyReader::on_scalar(const JsonScanner::Scalar& scalar) {
  auto path = scalar.path;
  const auto text = scalar.text;
  if (is_model_text(scalar)) {
    text_bytes_ += scalar.size;
    event_.has_text = true;
  } else if (strip(path, "/message/usage/")) {
    event_.opening = true;
    event_.usage.take(path, text);
  } else if (strip(path, "/usage/") || strip(path, "/response/usage/") ||
             strip(path, "/choices/usage/") || strip(path, "/x_groq/usage/")) {
    event_.usage.take(path, text);
  } else if (text == "null") {
    return;
  } else if (path == "/type") {
    note_type(text);
  } else if (is_one_of(path, {"/service_tier", "/response/service_tier"})) {
    event_.usage.billing.tier = text;
  } else if (is_one_of(path,
                       {"/choices/finish_reason", "/delta/stop_reason", "/stop_reason",
                        "/incomplete_details/reason", "/response/incomplete_details/reason"})) {
    note_finish(text);
  } else if (is_one_of(path, {"/item/type", "/output/type", "/content_block/type"})) {
    event_.item_fee_usd += highest_fee_for(text);
    has_other_output_ = has_other_output_ || !is_one_of(text, {"message", "text"});
  } else {
    event_.failing = event_.failing || is_one_of(path, {"/error", "/error/message"});
    event_.error.take(scalar);
  }
}

void ReplyReader::note_type(std::string_view type) {
  event_.ends_item = type == "response.output_item.done";
  event_.closing = is_one_of(type, {"message_stop", "response.completed", "response.incomplete"});
  event_.failing = event_.failing || is_one_of(type, {"error", "response.failed"});
}

void ReplyReader::note_finish(std::string_view reason) {
  event_.finishing = true;
  refused_ = is_one_of(reason, {"refusal", "content_filter"});
  // OpenRouter, Z.ai and DeepSeek give these reasons when the model behind them has failed.
  if (is_one_of(reason, {"error", "network_error", "insufficient_system_resource"})) {
    event_.failing = true;
    event_.error.type = reason;
  }
}

void ReplyReader::on_document_end() {
  auto said = std::exchange(event_, {});
  if (said.ends_item || form_ == Form::document) {
    said.usage.billing.highest_tool_fees_usd = said.item_fee_usd;
  }
  reported_.update(said.usage);
  if (said.failing && !error_) {
    error_ = std::move(said.error);
  }
  begun_ = true;
  if (said.has_text && !is_settled()) {
    output_reported_ = false;  // An earlier count did not include this text.
  }
  output_reported_ = output_reported_ || (said.usage.has_tokens() && !said.opening);
  finished_ = finished_ || said.finishing;
  closed_ = closed_ || said.closing || said.failing || form_ == Form::document;
}

Usage ReplyReader::usage(Duration elapsed) const {
  auto usage = reported_.tokens(api_);
  if (is_complete() && output_reported_) {
    return usage;
  }
  if (error_ && !has_output()) {
    return {};
  }
  usage.estimated = true;
  if (usage.tokens() == usage.output_tokens) {
    usage.input_tokens = tokens_in(size_.request_bytes);
  }
  const auto unseen = begun_ ? std::min(elapsed / time_per_token, size_.max_output_tokens) : 0;
  usage.output_tokens =
      std::max({usage.output_tokens, tokens_in(text_bytes_), unseen, least_estimated_output});
  return usage;
}

}  // namespace troupe::gateway
