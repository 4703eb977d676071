#include "drivers/secrets/encoded_secrets.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "drivers/secrets/bare_token.hpp"

namespace troupe {
namespace {

constexpr std::size_t min_encoded_secret = 6;

// Only the characters count that depend on the secret alone, and not on the bytes around it.
std::string base64_after(std::size_t earlier_bytes, std::string_view secret) {
  namespace iterators = boost::archive::iterators;
  using Encoder =
      iterators::base64_from_binary<iterators::transform_width<std::string::const_iterator, 6, 8>>;
  const auto bytes = std::string(earlier_bytes, '\0').append(secret);
  const std::string text(Encoder(bytes.begin()), Encoder(bytes.end()));
  return text.substr(0, bytes.size() * 8 / 6).substr((earlier_bytes * 8 + 5) / 6);
}

std::string replaced(std::string text, char one, char other) {
  std::ranges::replace(text, one, other);
  return text;
}

// Undoes percent-encoding, and joins the lines.
std::string decoded(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    unsigned char value = 0;
    const auto* const digits = bytes.data() + at + 1;
    if (bytes[at] == '%' && at + 2 < bytes.size() &&
        std::from_chars(digits, digits + 2, value, 16).ptr == digits + 2) {
      text += static_cast<char>(value);
      at += 2;
    } else if (bytes[at] != '\n' && bytes[at] != '\r') {
      text += bytes[at];
    }
  }
  return text;
}

bool holds_form(std::string_view bytes, const std::vector<std::string>& forms) {
  return std::ranges::any_of(forms, [&](const std::string& form) {
    return ::memmem(bytes.data(), bytes.size(), form.data(), form.size()) != nullptr;
  });
}

}  // namespace

std::vector<std::string> with_base64_forms(const std::vector<std::string>& secrets) {
  std::vector<std::string> forms;
  for (const auto& given : secrets) {
    const std::string secret(bare_token(given));
    if (secret.size() < min_encoded_secret) {
      continue;
    }
    forms.insert(forms.end(), {secret, replaced(secret, ' ', '+')});
    for (std::size_t earlier = 0; earlier < 3; ++earlier) {
      const auto form = base64_after(earlier, secret);
      forms.insert(forms.end(), {form, replaced(replaced(form, '+', '-'), '/', '_')});
    }
  }
  std::ranges::sort(forms);
  forms.erase(std::ranges::unique(forms).begin(), forms.end());
  return forms;
}

bool holds_encoded(std::string_view bytes, const std::vector<std::string>& forms) {
  return holds_form(bytes, forms) || holds_form(decoded(bytes), forms);
}

}  // namespace troupe
