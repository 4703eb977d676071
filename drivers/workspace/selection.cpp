#include "drivers/workspace/selection.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include <fnmatch.h>
#include <strings.h>
#include <sys/stat.h>

namespace troupe::layers {
namespace {

// At any depth: an agent or a pipeline can be pointed at any subfolder.
constexpr auto setting_names = std::to_array<const char*>(
    {// Troupe's
     "troupe.yaml", "troupe.yml", "troupe.json", ".pf", "DECISIONS.md",
     // Agents'
     ".pi", ".agents", ".claude", ".claude.json", ".codex", ".mcp.json", ".cursor", ".gemini",
     ".qwen", ".opencode", "opencode.json", "opencode.jsonc", ".aider.conf.yml", ".continue",
     ".windsurf", ".roo", ".kiro", ".amazonq"});

// CI definitions and hooks.
constexpr auto pipeline_names = std::to_array<const char*>(
    {".gitlab-ci.yml", ".forgejo", ".gitea", "azure-pipelines.y*ml", ".azure-pipelines",
     ".circleci", "Jenkinsfile", ".travis.yml", ".drone.yml", ".woodpecker", ".woodpecker.y*ml",
     ".buildkite", "bitbucket-pipelines.yml", "appveyor.yml", ".appveyor.yml", ".cirrus.yml",
     "cloudbuild.y*ml", ".husky"});

// Protected in a folder that is otherwise free.
using Pair = std::pair<const char*, const char*>;
constexpr Pair editor_servers{".vscode", "mcp.json"};
constexpr auto usual_pairs = std::to_array<Pair>(
    {{".github", "workflows"}, {".github", "actions"}, {".gitlab", "ci"}, editor_servers});

constexpr auto instruction_names = std::to_array<const char*>(
    {"AGENT.md", "AGENTS.md", "AGENTS.*.md", "CLAUDE.md", "CLAUDE.*.md", "GEMINI.md", "QWEN.md",
     "CRUSH.md", "WARP.md", "copilot-instructions.md", "*.instructions.md", ".rules",
     ".cursorrules", ".windsurfrules", ".clinerules*", ".roorules*", ".goosehints", ".junie"});

bool matches(const char* pattern, const std::string& path) {
  return ::fnmatch(pattern, leaf_of(path).c_str(), FNM_CASEFOLD) == 0;
}

bool matches(const Pair& pair, const std::string& path) {
  return matches(pair.second, path) && matches(pair.first, parent_of(path));
}

bool matches_any(const auto& patterns, const std::string& path) {
  return std::ranges::any_of(patterns, [&](const auto& pattern) { return matches(pattern, path); });
}

bool is_usual(const std::string& path) {
  return matches_any(setting_names, path) || matches_any(pipeline_names, path) ||
         matches_any(usual_pairs, path);
}

bool is_folder_only(const Change& change) {
  const auto [lesser, greater] = std::minmax(change.before.kind, change.after.kind);
  return lesser == Kind::absent && greater == Kind::folder;
}

// Where a file, link or folder takes the place of another kind, that is withheld whole or not at
// all.
Paths withheld_roots(const ChangeSet& changes, const Paths& ignored, const Origin& origin) {
  Paths roots;
  for (const auto& [path, change] : std::views::reverse(changes)) {
    if (ignored.contains(path) || is_scaffold(changes, path)) {
      continue;
    }
    const bool guarded = is_folder_only(change) ? lies_in_protected(path, origin.guarded)
                                                : is_protected(path, origin.guarded);
    if ((guarded && !is_allowed(path, origin.request.allow_changes)) ||
        (change.before.kind == Kind::folder && has_below(roots, path))) {
      roots.insert(path);
    }
  }
  return roots;
}

}  // namespace

bool is_git_name(const std::string& name) { return ::strcasecmp(name.c_str(), ".git") == 0; }

bool lies_in_protected(const std::string& path, const Paths& guarded) {
  return covers(guarded, path) || at_or_above(path, is_usual);
}

bool is_instruction(const std::string& path) { return matches_any(instruction_names, path); }

bool steers_agents(const std::string& path) {
  return matches(editor_servers.first, path) || at_or_above(path, [](const std::string& part) {
           return matches_any(setting_names, part) || matches(editor_servers, part) ||
                  is_instruction(part);
         });
}

bool is_protected(const std::string& path, const Paths& guarded) {
  return lies_in_protected(path, guarded) || has_below(guarded, path) ||
         std::ranges::any_of(usual_pairs,
                             [&](const auto& pair) { return matches(pair.first, path); });
}

bool is_allowed(const std::string& path, const std::vector<std::string>& exceptions) {
  return std::ranges::any_of(exceptions, [&](const std::string& exception) {
    auto pattern = fs::path(exception).lexically_normal().string();
    pattern.erase(pattern.find_last_not_of('/') + 1);
    const int flags = pattern.find("**") == std::string::npos ? FNM_PATHNAME : 0;
    return at_or_above(path, [&](const std::string& part) {
      return part == pattern || ::fnmatch(pattern.c_str(), part.c_str(), flags) == 0 ||
             (pattern.starts_with("**/") && ::fnmatch(&pattern[3], part.c_str(), flags) == 0);
    });
  });
}

std::uint32_t arriving_mode(const Version& version) {
  return (version.mode & ACCESSPERMS) | (version.kind == Kind::folder ? S_IRWXU : S_IRUSR);
}

bool is_scaffold(const ChangeSet& changes, const std::string& path) {
  return is_folder_only(changes.at(path)) && has_below(changes, path);
}

ChangeSet select_changes(ChangeSet changes, const Paths& ignored, const Origin& origin) {
  const auto withheld = withheld_roots(changes, ignored, origin);
  ChangeSet selected;
  Paths arriving;
  for (auto& [path, change] : std::views::reverse(changes)) {
    change.withheld = covers(withheld, path);
    const bool holds_more =
        has_below(withheld, path) || has_below(ignored, path) || has_below(origin.unseen, path);
    const bool needed = change.after.kind == Kind::folder && has_below(arriving, path);
    if (ignored.contains(path) || (is_folder_only(change) && holds_more && !needed)) {
      continue;
    }
    selected.emplace(path, change);
    if (!change.withheld) {
      arriving.insert(path);
    }
  }
  return selected;
}

}  // namespace troupe::layers
