#include "drivers/agents/gateway/rules/reply_reader.hpp"

#include <array>
#include <utility>

#include "drivers/agents/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

using Count = std::int64_t Usage::*;

constexpr std::string_view data_field = "data:";
constexpr std::size_t kept_line_bytes = 16;
constexpr std::size_t bytes_per_token = 4;
constexpr std::int64_t least_estimated_output = 1000;  // Reasoning is paid for, and not shown.
constexpr std::int64_t max_count = 1'000'000'000'000;  // Far from overflow, however many are added.

constexpr std::array all_counts{&Usage::input_tokens, &Usage::output_tokens,
                                &Usage::cache_read_tokens, &Usage::cache_write_tokens};

// By their paths inside a `usage` object. No two APIs use one name for different counts.
constexpr auto count_names = std::to_array<std::pair<std::string_view, Count>>({
    {"prompt_tokens", &Usage::input_tokens},
    {"completion_tokens", &Usage::output_tokens},
    {"prompt_tokens_details/cached_tokens", &Usage::cache_read_tokens},
    {"prompt_tokens_details/cache_write_tokens", &Usage::cache_write_tokens},
    {"prompt_cache_hit_tokens", &Usage::cache_read_tokens},  // DeepSeek
    {"cached_tokens", &Usage::cache_read_tokens},            // Kimi
    {"input_tokens", &Usage::input_tokens},
    {"output_tokens", &Usage::output_tokens},
    {"input_tokens_details/cached_tokens", &Usage::cache_read_tokens},
    {"input_tokens_details/cache_write_tokens", &Usage::cache_write_tokens},
    {"cache_read_input_tokens", &Usage::cache_read_tokens},
    {"cache_creation_input_tokens", &Usage::cache_write_tokens},
});

bool strip(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

bool closes_reply(const JsonScanner::Scalar& scalar) {
  if (scalar.path == "/type") {
    return is_one_of(scalar.text, {"message_stop", "response.completed", "response.incomplete",
                                   "response.failed", "error"});
  }
  return is_one_of(scalar.path, {"/error", "/error/message"}) && scalar.text != "null";
}

bool finishes_output(const JsonScanner::Scalar& scalar) {
  return is_one_of(scalar.path, {"/choices/finish_reason", "/delta/stop_reason"}) &&
         scalar.text != "null";
}

bool is_model_text(std::string_view path) {
  return is_one_of(path.substr(path.rfind('/') + 1),
                   {"content", "text", "delta", "arguments", "partial_json", "thinking",
                    "reasoning", "reasoning_content"});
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
    statement_ = {};
  }
  closed_ = closed_ || is_one_of(line_start_, {"data: [DONE]", "data:[DONE]"});
  after_return_ = ending == '\r';
  line_start_.clear();
}

void ReplyReader::on_scalar(const JsonScanner::Scalar& scalar) {
  auto path = scalar.path;
  if (strip(path, "/message/usage/")) {
    statement_.opening = true;
    read_count(path, scalar.text);
  } else if (strip(path, "/usage/") || strip(path, "/response/usage/") ||
             strip(path, "/choices/usage/")) {
    read_count(path, scalar.text);
  } else if (closes_reply(scalar)) {
    statement_.closing = true;
  } else if (finishes_output(scalar)) {
    statement_.finishing = true;
  } else if (is_model_text(path)) {
    text_bytes_ += scalar.size;
  }
}

void ReplyReader::read_count(std::string_view path, std::string_view text) {
  const bool of_iteration = strip(path, "iterations/");
  const auto* named = std::ranges::find(count_names, path, [](auto& pair) { return pair.first; });
  const auto number = parse_number<double>(text).value_or(-1);
  const bool plausible = number >= 0 && number <= max_count;
  if (named == count_names.end() || !plausible) {
    return;
  }
  const auto count = static_cast<std::int64_t>(number);
  if (of_iteration) {
    statement_.iterations.*named->second += count;
  } else {
    statement_.usage.*named->second = count;
  }
}

// Counts are totals so far, and an event may leave out those that an earlier one gave.
void ReplyReader::on_document_end() {
  const auto said = std::exchange(statement_, {});
  for (const auto count : all_counts) {
    reported_.*count = std::max({reported_.*count, said.usage.*count, said.iterations.*count});
  }
  output_reported_ = output_reported_ || (said.usage.tokens() > 0 && !said.opening);
  finished_ = finished_ || said.finishing;
  closed_ = closed_ || said.closing || form_ == Form::document;
}

Usage ReplyReader::usage() const {
  auto usage = reported_;
  if (api_ != ModelApi::anthropic_messages) {
    const auto cached = usage.cache_read_tokens + usage.cache_write_tokens;
    usage.input_tokens = std::max<std::int64_t>(0, usage.input_tokens - cached);
  }
  if (is_complete() && output_reported_) {
    return usage;
  }
  usage.estimated = true;
  if (usage.tokens() == usage.output_tokens) {
    usage.input_tokens = tokens_in(request_bytes_);
  }
  usage.output_tokens =
      std::max({usage.output_tokens, tokens_in(text_bytes_), least_estimated_output});
  return usage;
}

}  // namespace troupe::gateway
