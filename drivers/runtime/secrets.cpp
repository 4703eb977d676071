#include "drivers/runtime/secrets.hpp"

#include <string_view>
#include <system_error>

#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_secret_bytes = 64UL * 1024;
constexpr std::string_view byte_order_mark = "\ufeff";

tl::expected<std::string, std::string> read_secret_file(const std::string& file) {
  std::error_code ignored;  // Secret stores hand out links, so these are followed.
  auto text = read_regular_file(std::filesystem::canonical(file, ignored), max_secret_bytes + 1);
  if (!text) {
    return tl::make_unexpected("the file " + file + " cannot be read");
  }
  const bool fits = text->size() <= max_secret_bytes && text->find('\0') == std::string::npos;
  // What editors add is no part of it.
  text->erase(text->find_last_not_of("\r\n") + 1);
  text->erase(0, text->starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  if (!fits || text->empty()) {
    return tl::make_unexpected("the file " + file + " must hold 1 to 65,536 bytes of text");
  }
  return *text;
}

}  // namespace

tl::expected<std::string, std::string> read_secret(const SecretRef& secret) {
  if (secret.source == SecretRef::Source::file) {
    return read_secret_file(secret.name);
  }
  if (auto value = env_value(secret.name)) {
    return *value;
  }
  return tl::make_unexpected(
      secret.name + " is not set in the node's environment, which is fixed when it starts");
}

std::vector<std::string> readable_secrets(const std::vector<SecretRef>& secrets) {
  std::vector<std::string> values;
  for (const auto& secret : secrets) {
    if (auto value = read_secret(secret)) {
      values.push_back(std::move(*value));
    }
  }
  return values;
}

std::vector<SecretRef> secrets_in_env(const RunSpec& spec) {
  std::vector<SecretRef> secrets;
  for (const auto& [name, value] : spec.env) {
    if (const auto* secret = std::get_if<SecretRef>(&value)) {
      secrets.push_back(*secret);
    }
  }
  return secrets;
}

std::vector<std::string> granted_secrets(const RunSpec& spec) {
  return readable_secrets(secrets_in_env(spec));
}

}  // namespace troupe
