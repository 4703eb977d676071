#include "drivers/secrets/secret_mask.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/secrets/bare_token.hpp"

namespace troupe {
namespace {

// A shorter value is more likely a placeholder such as "none", and masking it would garble the
// text.
constexpr std::size_t min_secret_bytes = 6;
constexpr std::string_view mask = "[secret]";

std::string as_inside_json(const std::string& secret) {
  const auto quoted = to_text(Json(secret));
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace

SecretMask::SecretMask(const std::vector<std::string>& secrets) {
  for (const auto& whole : secrets) {
    if (const std::string secret(bare_token(whole)); secret.size() >= min_secret_bytes) {
      secrets_.push_back(secret);
      if (auto escaped = as_inside_json(secret); escaped != secret) {
        secrets_.push_back(std::move(escaped));
      }
    }
  }
  std::ranges::sort(secrets_, std::greater(), &std::string::size);
}

std::string SecretMask::feed(std::string_view chunk) {
  const auto text = held_.append(chunk);
  const auto cut = undecided_from(text);
  held_ = text.substr(cut);
  return masked(std::string_view(text).substr(0, cut));
}

std::string SecretMask::finish() { return masked(std::exchange(held_, {})); }

std::string SecretMask::masked(std::string_view text) const {
  std::string result(text);
  for (const auto& secret : secrets_) {
    std::string next;
    std::size_t from = 0;
    for (auto at = result.find(secret); at != std::string::npos; at = result.find(secret, from)) {
      next.append(result, from, at - from).append(mask);
      from = at + secret.size();
    }
    result = std::move(next.append(result, from));
  }
  return result;
}

// Returns the first position at which an incomplete secret may begin. Whole secrets are skipped, so
// that the position never falls inside one.
std::size_t SecretMask::undecided_from(std::string_view text) const {
  if (secrets_.empty()) {
    return text.size();
  }
  std::size_t at = text.size() - std::min(text.size(), 2 * secrets_.front().size());
  while (at < text.size()) {
    const auto rest = text.substr(at);
    const auto match = std::ranges::find_if(secrets_, [&](std::string_view secret) {
      return rest.starts_with(secret) || secret.starts_with(rest);
    });
    if (match != secrets_.end() && match->size() > rest.size()) {
      break;
    }
    at += match == secrets_.end() ? 1 : match->size();
  }
  return at;
}

void mask_file(const std::filesystem::path& file, const std::vector<std::string>& secrets) {
  constexpr std::size_t max_bytes = 64UL << 20;
  const auto text = secrets.empty() ? std::nullopt : read_regular_file(file, max_bytes);
  const auto masked = SecretMask(secrets).masked(text.value_or(""));
  if (!text || (masked == *text && text->size() < max_bytes)) {
    return;
  }
  // The new file is written outside the job's folder, where the job cannot have left anything in
  // the way.
  const auto fresh = file.parent_path().parent_path() / "masked";
  if (!write_file(fresh, masked) || ::rename(fresh.c_str(), file.c_str()) != 0) {
    ::unlink(file.c_str());
  }
}

}  // namespace troupe
