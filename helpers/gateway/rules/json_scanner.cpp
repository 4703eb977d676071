#include "helpers/gateway/rules/json_scanner.hpp"

namespace troupe::gateway {
namespace {

constexpr std::size_t max_reported_depth = 12;
constexpr std::size_t kept_token_bytes = 1000;  // This is enough for the message of an error.

}  // namespace

void JsonScanner::feed(std::string_view bytes, Listener& listener) {
  for (const char byte : bytes) {
    if (place_ == Place::outside) {
      take_outside_string(byte, listener);
    } else if (place_ == Place::in_string && byte == '"') {
      place_ = Place::outside;
    } else {
      const bool escapes = place_ == Place::in_string && byte == '\\';
      place_ = escapes ? Place::after_backslash : Place::in_string;
      keep(byte);
    }
  }
}

void JsonScanner::take_outside_string(char byte, Listener& listener) {
  switch (byte) {
    case '"': place_ = Place::in_string; break;
    case ':': end_key(); break;
    case ',': end_value(listener); break;
    case '{':
    case '[':
      if (++depth_ <= max_reported_depth) {
        containers_.push_back(path_.size());
      }
      break;
    case '}':
    case ']': close_container(listener); break;
    case ' ':
    case '\t':
    case '\r':
    case '\n': break;
    default: keep(byte);
  }
}

void JsonScanner::keep(char byte) {
  if (++token_size_ <= kept_token_bytes) {
    token_ += byte;
  }
}

void JsonScanner::end_key() {
  if (is_reporting()) {
    path_.resize(containers_.back());
    path_.append("/").append(token_);
  }
  token_.clear();
  token_size_ = 0;
}

void JsonScanner::end_value(Listener& listener) {
  if (is_reporting() && token_size_ > 0) {
    listener.on_scalar({path_, token_, token_size_});
  }
  token_.clear();
  token_size_ = 0;
}

void JsonScanner::close_container(Listener& listener) {
  end_value(listener);
  if (is_reporting()) {
    path_.resize(containers_.back());
    containers_.pop_back();
  }
  if (depth_ > 0 && --depth_ == 0) {
    listener.on_document_end();
  }
}

bool JsonScanner::is_reporting() const { return depth_ > 0 && depth_ <= max_reported_depth; }

}  // namespace troupe::gateway
