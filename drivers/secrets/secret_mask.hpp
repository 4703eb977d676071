#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

// Replaces secrets in a stream, however it is cut into chunks.
class SecretMask {
 public:
  explicit SecretMask(const std::vector<std::string>& secrets);

  // Holds back an end that may be the start of a secret.
  std::string feed(std::string_view chunk);

  // What was held back, once the stream has ended.
  std::string finish();

  // For a text that is complete.
  [[nodiscard]] std::string masked(std::string_view text) const;

 private:
  [[nodiscard]] std::size_t undecided_from(std::string_view text) const;

  std::vector<std::string> secrets_;  // Longest first.
  std::string held_;
};

// Rewrites a job's file without the secrets. If that fails, the file is better gone than kept.
void mask_file(const std::filesystem::path& file, const std::vector<std::string>& secrets);

}  // namespace troupe
