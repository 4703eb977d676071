#include "drivers/repositories/unsandboxed_work.hpp"

#include "drivers/repositories/trees.hpp"
#include "drivers/workspace/findings.hpp"
#include "drivers/workspace/repository.hpp"

namespace troupe::repositories {
namespace {

using namespace layers;

// A checkout of storage format 1 has no baseline, so each of its commit's files counts as touched.
Origin origin_from_commit(Draft& draft) {
  const auto& order = draft.order;
  Origin origin{
      .request = {.folder = order.folder,
                  .layer = order.layer,
                  .target = ChangeTarget::forge,
                  .git = order.git},
      .in_place = true,
      .unseen = {".git"},
      .main = repository_at(order.folder),
      .known_commits = fmt::format("^{}\n^{}\n", draft.record.commit, draft.record.default_commit)};
  if (origin.main) {
    origin.main->head = draft.record.commit;
    origin.repositories = {*origin.main};
  }
  for (const auto& [path, entry] : list_tree(draft.git, draft.record.commit)) {
    origin.entries[path] = {.version = {.kind = entry.is_submodule() ? Kind::folder : Kind::file},
                            .tracked = true};
    for (auto folder = parent_of(path); !folder.empty(); folder = parent_of(folder)) {
      origin.entries[folder].version.kind = Kind::folder;
    }
  }
  return origin;
}

}  // namespace

Result<std::optional<Findings>> read_unsandboxed_work(Draft& draft) {
  auto origin = draft.record.is_format_1 ? std::optional(origin_from_commit(draft))
                                         : load_origin(draft.layer.baseline());
  if (!origin || !*origin) {
    return origin.map([](const auto&) { return std::optional<Findings>(); });
  }
  return find_changes(**origin).map([](Findings found) { return std::optional(std::move(found)); });
}

}  // namespace troupe::repositories
