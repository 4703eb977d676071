#include "drivers/workspace/concealing.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "drivers/secrets/encoded_secrets.hpp"
#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/credentials.hpp"
#include "drivers/workspace/diff.hpp"
#include "messages/text/strings.hpp"

namespace troupe::layers {
namespace {

// Returns one side of the patches: the lines with this sign and those around them, without signs.
std::string side_of_patches(std::string_view patches, char sign) {
  std::string text;
  for (const auto line : reading::split(patches, '\n')) {
    if (line.starts_with(sign) || line.starts_with(' ')) {
      text.append(line.substr(1)).push_back('\n');
    }
  }
  return text;
}

// An earlier release only remarked that it had withheld some file for its secret.
bool has_unmarked_secrets(const Findings& findings) {
  return !findings.marks_secrets && findings.remark.find(secrets_remark) != std::string::npos;
}

bool is_marked_secret(const Findings& findings, const std::string& path) {
  const auto found = findings.changes.find(path);
  return found != findings.changes.end() &&
         (found->second.is_secret || (found->second.withheld && has_unmarked_secrets(findings)));
}

// A name that git has quoted is not decoded, so it may be any of the paths.
bool names_any_of(std::string_view header, const Paths& paths) {
  const auto line = std::string(header) + ' ';
  return std::ranges::any_of(paths, [&](const std::string& path) {
    return line.find('/' + path + ' ') != std::string::npos || line.find('"') != std::string::npos;
  });
}

}  // namespace

SecretFinder::SecretFinder(const std::vector<std::string>& secrets)
    : mask_(secrets), forms_(with_base64_forms(secrets)) {}

bool SecretFinder::is_in(std::string_view bytes) const {
  return !forms_.empty() && (holds_encoded(bytes, forms_) || mask_.masked(bytes) != bytes);
}

bool SecretFinder::is_in_patches(std::string_view patches) const {
  return !forms_.empty() &&
         (is_in(patches) || patches.find("\nGIT binary patch\n") != std::string_view::npos ||
          is_in(side_of_patches(patches, '+')) || is_in(side_of_patches(patches, '-')));
}

bool is_users_credential_file(const Origin& origin, const std::string& path) {
  if (const auto shown = origin.legacy.shown.find(path); shown != origin.legacy.shown.end()) {
    return shown->second.is_secret;
  }
  const auto& was = origin.at(path);
  return was.version.kind == Kind::file && !was.tracked && is_credential_file(path, was.scan);
}

std::string why_concealed(const Findings& findings, const ChangeEntry& entry,
                          const Contents& contents, const SecretFinder& secrets) {
  const auto& [path, change] = entry;
  const auto holds_secret = [&](const auto& bytes) { return bytes && secrets.is_in(*bytes); };
  const bool is_hidden =
      covers(findings.hidden, path) || covers(findings.hidden, change.moved_from);
  if (!is_hidden && !is_marked_secret(findings, path) &&
      !is_marked_secret(findings, change.moved_from) && !secrets.is_in(path) &&
      !holds_secret(contents.before) && !holds_secret(contents.after)) {
    return "";
  }
  return fmt::format("{}: not shown, since it {}", quoted_path(secrets.masked(path)),
                     is_hidden ? "is a hidden file" : "holds a secret");
}

std::string concealed_commits(const Findings& findings, const std::string& commits,
                              const SecretFinder& secrets) {
  auto delicate = findings.hidden;
  for (const auto& [path, change] : findings.changes) {
    if (is_marked_secret(findings, path)) {
      delicate.insert(path);
    }
  }
  bool conceals = findings.secret_in_commits || secrets.is_in_patches(commits) ||
                  (!findings.marks_secrets && !findings.request.job_secrets.empty());
  std::string headers;
  for (const auto line : reading::split(commits, '\n')) {
    if (line.starts_with("diff --git ")) {
      conceals = conceals || names_any_of(line, delicate);
      headers.append(line).push_back('\n');
    }
  }
  if (!conceals || commits.empty()) {
    return side_commits_text(commits);
  }
  return side_commits_text(secrets.masked(headers) +
                           "Their contents are not shown, since they may hold a secret.");
}

}  // namespace troupe::layers
