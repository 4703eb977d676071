#pragma once

#include "drivers/secrets/secret_mask.hpp"
#include "drivers/workspace/patches.hpp"

// These rules keep secrets out of a diff for those who may not see them. They do no I/O.
namespace troupe::layers {

// A SecretFinder knows secrets as they are, and also in JSON, base64 and percent-encoding.
class SecretFinder {
 public:
  explicit SecretFinder(const std::vector<std::string>& secrets);

  [[nodiscard]] bool is_in(std::string_view bytes) const;
  // Also finds a secret of several lines, and takes a binary patch for one, since git packs that.
  [[nodiscard]] bool is_in_patches(std::string_view patches) const;
  [[nodiscard]] std::string masked(std::string_view text) const { return mask_.masked(text); }

 private:
  SecretMask mask_;
  std::vector<std::string> forms_;
};

// Whether the path was a file of the user's credentials, which the job saw only through `reveal`.
bool is_users_credential_file(const Origin& origin, const std::string& path);

// Returns the words that take the place of a change's patch, or nothing if it may be shown.
std::string why_concealed(const Findings& findings, const ChangeEntry& entry,
                          const Contents& contents, const SecretFinder& secrets);

// Returns the side commits as comments. If they may show a secret, only their files are named.
std::string concealed_commits(const Findings& findings, const std::string& commits,
                              const SecretFinder& secrets);

}  // namespace troupe::layers
