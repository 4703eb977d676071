#include "messages/ids.hpp"

#include <random>
#include <string_view>

namespace troupe {

RunId RunId::generate() {
  constexpr std::string_view digits = "0123456789abcdef";
  thread_local std::random_device entropy;
  auto bits = std::uniform_int_distribution<std::uint64_t>()(entropy);
  std::string text(16, '0');
  for (char& digit : text) {
    digit = digits[bits % digits.size()];
    bits /= digits.size();
  }
  return {text};
}

std::string label(const AttemptId& attempt) {
  return attempt.run.text + '-' + std::to_string(attempt.number);
}

}  // namespace troupe
