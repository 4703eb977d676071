#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

// A SecretMask replaces secrets in a stream, however the stream is cut into chunks.
class SecretMask {
 public:
  explicit SecretMask(const std::vector<std::string>& secrets);

  // Returns the masked text, but holds back an end that may be the start of a secret.
  std::string feed(std::string_view chunk);

  // Returns what was held back, once the stream has ended.
  std::string finish();

  // Masks a text that is complete.
  [[nodiscard]] std::string masked(std::string_view text) const;

 private:
  [[nodiscard]] std::size_t undecided_from(std::string_view text) const;

  std::vector<std::string> secrets_;  // The longest comes first.
  std::string held_;
};

// Rewrites a job's file without the secrets. If that fails, the file is deleted.
void mask_file(const std::filesystem::path& file, const std::vector<std::string>& secrets);

}  // namespace troupe
