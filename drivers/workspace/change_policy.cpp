#include "drivers/workspace/change_policy.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include <fnmatch.h>
#include <strings.h>
#include <sys/stat.h>

namespace troupe::layers {
namespace {

// These names are protected at any depth, since an agent or a pipeline can be pointed at any
// subfolder.
constexpr auto setting_names = std::to_array<const char*>(
    {// These are Troupe's settings.
     "troupe.yaml", "troupe.yml", "troupe.json", ".troupe", ".pf", "DECISIONS.md",
     // These are the agents' settings.
     ".pi", ".agents", ".claude", ".claude.json", ".codex", ".mcp.json", ".cursor", ".gemini",
     ".qwen", ".opencode", "opencode.json", "opencode.jsonc", ".aider.conf.yml", ".continue",
     ".windsurf", ".roo", ".kiro", ".amazonq"});

// These are CI definitions and git hooks.
constexpr auto pipeline_names = std::to_array<const char*>(
    {".gitlab-ci.yml", ".forgejo", ".gitea", "azure-pipelines.y*ml", ".azure-pipelines",
     ".circleci", "Jenkinsfile", ".travis.yml", ".drone.yml", ".woodpecker", ".woodpecker.y*ml",
     ".buildkite", "bitbucket-pipelines.yml", "appveyor.yml", ".appveyor.yml", ".cirrus.yml",
     "cloudbuild.y*ml", ".husky"});

// A pair names a protected entry of a folder that is otherwise unprotected.
using Pair = std::pair<const char*, const char*>;
constexpr Pair editor_servers{".vscode", "mcp.json"};
constexpr auto usual_pairs = std::to_array<Pair>(
    {{".github", "workflows"}, {".github", "actions"}, {".gitlab", "ci"}, editor_servers});

constexpr auto instruction_names = std::to_array<const char*>(
    {"AGENT.md", "AGENTS.md", "AGENTS.*.md", "CLAUDE.md", "CLAUDE.*.md", "GEMINI.md", "QWEN.md",
     "CRUSH.md", "WARP.md", "copilot-instructions.md", "*.instructions.md", ".rules",
     ".cursorrules", ".windsurfrules", ".clinerules*", ".roorules*", ".goosehints", ".junie"});

// Tools generate these folders. Such a folder is left out alone, without the new folder around it.
constexpr auto generated_names = std::to_array<const char*>(
    {".*", "node_modules", "venv", "env", "vendor", "target", "build", "dist", "__pycache__"});

constexpr std::size_t max_unadded_files = 100;

// This runs for each file of a large folder, and most names differ in their first letter.
bool matches(const char* pattern, const std::string& path) {
  const char* const name = path.c_str() + (path.rfind('/') + 1);
  return (*pattern == '*' || (*pattern | ' ') == (*name | ' ')) &&
         ::fnmatch(pattern, name, FNM_CASEFOLD) == 0;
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

// Whether the path is one of the files that tell a clone where to fetch more from.
bool names_sources(const std::string& path) {
  return ::strcasecmp(path.c_str(), ".gitmodules") == 0 ||
         ::strcasecmp(path.c_str(), ".lfsconfig") == 0;
}

// Where a file, link or folder replaces an entry of another kind, the replacement is withheld as a
// whole or not at all.
Paths withheld_roots(const ChangeSet& changes, const Paths& ignored, const ChangePolicy& policy) {
  Paths roots;
  for (const auto& [path, change] : changes) {
    const bool forbidden =
        policy.forbids(path) && (!is_folder_only(change) || policy.hidden.contains(path) ||
                                 lies_in_protected(path, policy.guarded));
    if (!ignored.contains(path) && !is_implied_folder(changes, path) &&
        (forbidden || change.withheld)) {
      roots.insert(path);
    }
  }
  for (std::size_t known = 0; std::exchange(known, roots.size()) != roots.size();) {
    for (const auto& [path, change] : std::views::reverse(changes)) {
      if (change.before.kind == Kind::folder && !is_folder_only(change) && has_below(roots, path)) {
        roots.insert(path);
      }
    }
    add_other_halves(changes, roots);
  }
  return roots;
}

// Groups the files by `folder_of`. Returns the folders with too many, and removes their files from
// `files`.
Paths take_large_folders(Paths& files, const auto& folder_of) {
  std::map<std::string, std::size_t> counts;
  for (const auto& path : files) {
    ++counts[folder_of(path)];
  }
  Paths large;
  for (const auto& [folder, count] : counts) {
    if (!folder.empty() && count > max_unadded_files) {
      large.insert(folder);
    }
  }
  std::erase_if(files, [&](const auto& path) { return large.contains(folder_of(path)); });
  return large;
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

bool is_named_by(const std::string& path, const std::vector<std::string>& patterns) {
  return std::ranges::any_of(patterns, [&](const std::string& written) {
    auto pattern = fs::path(written).lexically_normal().string();
    pattern.erase(pattern.find_last_not_of('/') + 1);
    const int flags = pattern.find("**") == std::string::npos ? FNM_PATHNAME : 0;
    return at_or_above(path, [&](const std::string& part) {
      return part == pattern || ::fnmatch(pattern.c_str(), part.c_str(), flags) == 0 ||
             (pattern.starts_with("**/") && ::fnmatch(&pattern[3], part.c_str(), flags) == 0);
    });
  });
}

bool ChangePolicy::forbids(const std::string& path) const {
  if (covers(hidden, path) || holds_secret(path) ||
      at_or_above(path, [](const auto& part) { return is_git_name(leaf_of(part)); })) {
    return true;
  }
  return (is_protected(path, guarded) || (target == ChangeTarget::forge && names_sources(path))) &&
         !is_named_by(path, allow_changes);
}

// A short value may be a mere setting, such as "production". Such a false match is worth its cost
// only when the changes are published.
bool ChangePolicy::holds_secret(std::string_view bytes) const {
  const std::size_t min_size = target == ChangeTarget::forge ? 6 : 16;
  return std::ranges::any_of(secrets, [&](const auto& secret) {
    return secret.size() >= min_size && bytes.find(secret) != std::string::npos;
  });
}

std::uint32_t applied_mode(const Version& version) {
  return (version.mode & ACCESSPERMS) | (version.kind == Kind::folder ? S_IRWXU : S_IRUSR);
}

bool is_implied_folder(const ChangeSet& changes, const std::string& path) {
  return is_folder_only(changes.at(path)) && has_below(changes, path);
}

void add_other_halves(const ChangeSet& changes, Paths& withheld) {
  for (const auto& [path, change] : changes) {
    const auto& from = change.moved_from;
    if (!from.empty() && (covers(withheld, path) || covers(withheld, from))) {
      withheld.insert({path, from});
    }
  }
}

ChangeSet select_changes(ChangeSet changes, const Paths& ignored, const Paths& staying,
                         const ChangePolicy& policy) {
  const auto withheld = withheld_roots(changes, ignored, policy);
  ChangeSet selected;
  Paths arriving;
  for (auto& [path, change] : std::views::reverse(changes)) {
    change.withheld = covers(withheld, path);
    const bool holds_more = has_below(withheld, path) || has_below(ignored, path) ||
                            has_below(staying, path) || has_below(policy.hidden, path);
    const bool needed = change.after.kind == Kind::folder && has_below(arriving, path);
    if (!needed && (ignored.contains(path) || (is_folder_only(change) && holds_more))) {
      continue;
    }
    selected.emplace(path, change);
    if (!change.withheld) {
      arriving.insert(path);
    }
  }
  return selected;
}

Paths leftover_folders(const ChangeSet& changes) {
  Paths unadded;
  for (const auto& [path, change] : changes) {
    if (is_unadded(change)) {
      unadded.insert(path);
    }
  }
  // Returns the outermost new folder above the file that passes the test.
  const auto outermost = [&](const std::string& file, const auto& test) {
    std::string found;
    for (auto folder = parent_of(file); !folder.empty(); folder = parent_of(folder)) {
      const auto change = changes.find(folder);
      if (change != changes.end() && change->second.before.kind != Kind::folder && test(folder)) {
        found = folder;
      }
    }
    return found;
  };
  auto folders = take_large_folders(unadded, [&](const std::string& file) {
    return outermost(file, [](const auto& folder) { return matches_any(generated_names, folder); });
  });
  folders.merge(take_large_folders(unadded, [&](const std::string& file) {
    const auto folder = outermost(file, [](const auto&) { return true; });
    return folder.empty() ? parent_of(file) : folder;
  }));
  return folders;
}

}  // namespace troupe::layers
