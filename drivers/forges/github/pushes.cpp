#include "drivers/forges/github/pushes.hpp"

#include <algorithm>
#include <vector>

#include "drivers/forges/github/checks.hpp"
#include "drivers/forges/github/dialect.hpp"
#include "drivers/forges/github/dialect_api.hpp"

namespace troupe::forges::github {
namespace {

struct BranchMove {
  TimelineEntry entry;
  bool creates_branch = false;
};

// Returns the last 100 moves, oldest first. A private fork, or an old server, tells none.
ForgeResult<std::vector<BranchMove>> list_moves(const Rest& rest, const RepositoryRef& repository,
                                                const PullHead& head) {
  const auto read_moves = [](const Field& activity) {
    std::vector<BranchMove> moves;
    for (const auto& move : activity.list()) {
      if (const auto type = move["activity_type"].text(); type != "branch_deletion") {
        moves.push_back(
            {{TimelineEntry::Kind::pushed, "push " + move["id"].id(), read_time(move["timestamp"]),
              read_person(move["actor"]), move["after"].text()},
             type == "branch_creation"});
      }
    }
    std::ranges::reverse(moves);
    return moves;
  };
  auto moves = rest.get(activity_path(repository, head.branch), read_moves);
  if (moves || moves.error().kind == ForgeError::Kind::transient) {
    return moves;
  }
  const bool is_hidden = head.from_fork || moves.error().kind == ForgeError::Kind::absent ||
                         lacks_permission(moves.error());
  return is_hidden ? std::vector<BranchMove>() : moves;
}

}  // namespace

std::string activity_path(const RepositoryRef& repository, const std::string& branch) {
  return path_of(repository) + "/activity?per_page=100&ref=" + url_encoded("refs/heads/" + branch);
}

PushSource read_push_source(const Field& pull) {
  const auto repository = pull["head"]["repo"];
  const auto updated = read_time(pull["updated_at"]);
  const auto pushed = parse_time(repository["pushed_at"].text_or_empty());
  return {repository ? std::optional(read_repository(repository)) : std::nullopt,
          std::min(updated, pushed.value_or(updated))};
}

ForgeResult<void> add_pushes(const Rest& rest, const PushSource& source, Timeline& timeline) {
  const auto& head = timeline.item.head.value();
  auto moves =
      source.repository ? list_moves(rest, *source.repository, head) : std::vector<BranchMove>();
  if (!moves) {
    return failure_of(moves);
  }
  // A closed pull request does not follow its branch.
  while (timeline.item.fate != PullFate::open && !moves->empty() &&
         moves->back().entry.name != head.commit) {
    moves->pop_back();
  }
  auto& entries = timeline.entries;
  const auto opened_at = entries.front().at;
  // A push in the second of the opening counts as later, so that it is not lost.
  for (const auto& [entry, creates_branch] : *moves) {
    if (entry.at < opened_at || (entry.at == opened_at && creates_branch)) {
      entries.front().name = entry.name;
    } else {
      entries.push_back(entry);
    }
  }
  // Nobody is named for a fork's push that GitHub does not list, and it gets the latest time that
  // it can have. So it voids each request that it may have followed.
  if (head.from_fork && entries.back().name != head.commit && source.last_push >= opened_at) {
    entries.push_back({.kind = TimelineEntry::Kind::pushed,
                       .id = "push " + head.commit,
                       .at = source.last_push,
                       .name = head.commit});
  }
  return {};
}

}  // namespace troupe::forges::github
