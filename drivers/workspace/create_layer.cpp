#include <fmt/format.h>

#include "drivers/posix/files.hpp"
#include "drivers/workspace/base_layer.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/diff.hpp"
#include "drivers/workspace/findings.hpp"
#include "drivers/workspace/git_trace.hpp"
#include "drivers/workspace/git_view.hpp"
#include "drivers/workspace/guards.hpp"
#include "drivers/workspace/large_folders.hpp"
#include "drivers/workspace/setup_layer.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe {
namespace layers {
namespace {

// Opens the request's base layer. The result has no findings if there is no base.
Result<EndedLayer> open_base(const LayerRequest& request) {
  if (!request.base) {
    return EndedLayer{};
  }
  if (real_path(*request.base) == real_path(request.layer)) {
    return fail(Fault::invalid, "a layer cannot be its own base");
  }
  auto base = open_ended_layer({real_path(*request.base)});
  // A continuation on a forge has a checkout of its own, at the same commit.
  if (base && (!base->findings || (request.target == ChangeTarget::folder &&
                                   base->findings->request.folder != request.folder))) {
    return fail(Fault::not_found, "the changes that the run before made to " +
                                      request.folder.string() + " are not in " +
                                      request.base->string());
  }
  return base;
}

std::string note_on(const Paths& paths, std::string_view what) {
  std::string list;
  for (const auto& path : paths) {
    list += "- " + quoted_path(path) + '\n';
  }
  return paths.empty() ? "" : fmt::format("{}\n\n{}\n", what, list);
}

std::string notes_on(const Origin& origin) {
  return note_on(origin.hidden,
                 "These files hold secrets, so they are hidden from you. Do not make them anew: "
                 "what you write under their names is withheld.") +
         note_on(origin.mounted,
                 "These ignored folders are large, so each is a mount. You can change and delete "
                 "all that is in them, but you cannot remove or rename the folders themselves.");
}

Result<Done> finish_view(Origin& origin, Workspace& workspace) {
  const auto& request = origin.request;
  const LayerFolder layer{request.layer};
  const auto git_dir = origin.main ? origin.job_git_dir(origin.main->git_dir) : "";
  Result<Done> edited = Done{};
  for (const auto& edit : request.edits) {
    edited = edited ? edit(real_path(layer.view()), git_dir) : edited;
  }
  return edited.and_then([&](Done) { return request.builds_setup ? note_sources(layer) : Done{}; })
      .and_then([&](Done) { return request.setup ? show_setup(origin, workspace) : Done{}; });
}

// A base's work and a set-up's copies change the entries, while the manifest must go on describing
// the folder.
Result<Done> store_entries(const Origin& origin, bool has_base) {
  const LayerFolder layer{origin.request.layer};
  const bool has_copies = origin.request.setup && !origin.request.overlays;
  return has_base || has_copies ? write_manifest(layer.entries(), "", 0, origin.entries)
                                : share_file(layer.manifest(), layer.entries());
}

Result<Workspace> create_views(Survey survey, const std::optional<Findings>& base) {
  auto& origin = survey.origin;
  const LayerFolder layer{origin.request.layer};
  auto links = origin.request.target == ChangeTarget::folder ? survey.links : Paths{};
  if (base && origin.request.purpose == Purpose::review) {
    guard_reviewer(survey, *base);
  }
  guard_paths(survey);
  Workspace workspace{
      .mounts = {{SandboxMount::Kind::writable, origin.request.folder, layer.view()}},
      .home = {.kind = SandboxMount::Kind::writable, .source = origin.request.home},
      .notes = notes_on(origin),
      .links = std::move(links)};
  const auto show = [&](const std::vector<SandboxMount>& more) {
    workspace.mounts.insert(workspace.mounts.end(), more.begin(), more.end());
    return Done{};
  };
  return create_overlays(origin)
      .map(show)
      .and_then([&](Done) { return create_git_view(survey); })
      .and_then([&](const std::vector<SandboxMount>& mounts) {
        show(origin.git_mounts = mounts);
        return base ? inherit({*origin.request.base}, *base, origin) : Done{};
      })
      .and_then([&](Done) { return finish_view(origin, workspace); })
      .and_then([&](Done) { return start_git_trace(origin, workspace.env); })
      .and_then([&](Done) { return store_entries(origin, base.has_value()); })
      .and_then([&](Done) {
        // The origin is stored last, since it marks the layer as complete.
        return store_origin(layer.origin(), std::move(origin));
      })
      .map([&](Done) { return std::move(workspace); });
}

}  // namespace
}  // namespace layers

Result<Workspace> create_layer(const LayerRequest& request) {
  using namespace layers;
  const auto base = open_base(request);
  if (!base) {
    return failure_of(base);
  }
  return discard_layer(request.layer)
      .and_then([&](Done) { return make_folders(request.layer); })
      .and_then([&](Done) { return survey_and_copy(request); })
      .and_then([&](Survey survey) { return create_views(std::move(survey), base->findings); });
}

Result<Done> discard_layer(const std::filesystem::path& layer) {
  using namespace layers;
  const LayerFolder folder{layer};
  const auto origin = load<Origin>(folder.origin()).value_or(std::nullopt);
  // The origin goes first, so that a half removed layer counts as incomplete.
  ::unlink(folder.origin().c_str());
  if (origin && origin->request.cache) {
    return_copy(folder, *origin->request.cache, std::nullopt);
  }
  return remove_tree(layer);
}

}  // namespace troupe
