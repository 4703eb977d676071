#include "drivers/workspace/guards.hpp"

#include <algorithm>
#include <ranges>

#include "drivers/posix/files.hpp"
#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/imports.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

// Protects the path's target and each link on the way there, as far as they are in the folder.
void guard(const fs::path& path, Origin& origin, int links_left = 40) {
  const auto add = [&](const fs::path& real) {
    if (const auto inner = path_from(origin.request.folder, real)) {
      origin.guarded.insert(*inner);
    }
  };
  fs::path real;
  for (auto part = path.begin(); part != path.end(); ++part) {
    if (*part == "..") {
      real = real.parent_path();
    } else if (*part != "." && !part->empty()) {
      real /= *part;
    }
    if (links_left > 0 && stat_entry(real).kind == Kind::link) {
      add(real);
      auto onward = real.parent_path() / link_text(real);
      std::for_each(std::next(part), path.end(), [&](const fs::path& rest) { onward /= rest; });
      return guard(onward, origin, links_left - 1);
    }
  }
  add(real);
}

// Protects the files that the folder's instructions import, recursively.
void guard_imports(Origin& origin) {
  const auto& folder = origin.request.folder;
  Paths due;
  for (const auto& path : std::views::keys(origin.entries)) {
    if (is_markdown(path) && (steers_agents(path) || covers(origin.guarded, path))) {
      due.insert(path);
    }
  }
  for (Paths read; !due.empty();) {
    const auto file = real_path(folder / due.extract(due.begin()).value());
    const auto path = path_from(folder, file);
    if (!path || !read.insert(*path).second) {
      continue;
    }
    const auto text = read_regular_file(file, max_importing_bytes).value_or("");
    for (const auto& imported : imports_in(*path, text)) {
      guard(folder / imported, origin);
      due.insert(imported);
    }
  }
}

}  // namespace

void guard_reviewer(Survey& survey, const Findings& base) {
  auto& origin = survey.origin;
  origin.request.allow_changes.clear();
  const auto guard_instructions = [&](const auto& paths) {
    for (const std::string& path : paths) {
      if (at_or_above(path, is_instruction)) {
        guard(origin.request.folder / path, origin);
      }
    }
  };
  guard_instructions(survey.links);
  guard_instructions(std::views::keys(origin.entries));
  guard_instructions(std::views::keys(base.changes));
  guard_imports(origin);
}

void guard_paths(Survey& survey) {
  auto& origin = survey.origin;
  const auto guard_each = [&](const auto& paths) {
    std::ranges::for_each(paths, [&](const fs::path& path) { guard(path, origin); });
  };
  guard_each(origin.request.protected_paths);
  guard_each(origin.request.hidden);
  guard_each(survey.run_by_git);
  // The target of a protected link may hold further links. Links that are guarded by name have been
  // followed already, and only as far as needed.
  const auto followed = origin.guarded;
  const auto follow = [&](const std::string& link) {
    const bool due = !followed.contains(link) && is_protected(link, origin.guarded);
    if (due) {
      guard(origin.request.folder / link, origin);
    }
    return due;
  };
  while (std::erase_if(survey.links, follow) > 0) {
  }
}

}  // namespace troupe::layers
