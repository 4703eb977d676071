#include "actors/checkout/forge_checkout.hpp"

#include <algorithm>
#include <cerrno>
#include <ranges>

#include <fmt/core.h>

#include "actors/checkout/continued_checkout.hpp"
#include "actors/checkout/forge_event.hpp"
#include "actors/runs/forge_events.hpp"
#include "drivers/forges/submodules.hpp"
#include "drivers/git/digest.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe {
namespace fs = std::filesystem;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(StartingPoint, commit, default_branch, base_branch,
                                                branch, from_fork, gaps, draft_base)

namespace {

// The forge chose the name, so no part of it may be "..", or end as another mirror's does.
fs::path folder_name(const std::string& full_name) {
  std::string name;
  for (const unsigned char c : full_name) {
    const bool plain = std::isalnum(c) != 0 || c == '-' || c == '_' || (c == '/' && !name.empty());
    name += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return name + ".git";
}

repositories::Spares spares_of(const HostedRepository& work, const CheckoutFolder& folder,
                               const fs::path& state) {
  const auto name = fmt::format("{}/{}", work.forge.text, work.repository.full_name);
  return {spares_folder(state), Digest(Digest::Algorithm::sha256).add(name).hex(), folder.copy()};
}

// Finds mirrors on the forge of one run, also for the submodules that the run may have.
struct MirrorFinder {
  const HostedRepository& work;
  forges::Api& api;
  const Host& host;
  const fs::path& state;
  std::optional<Person> starter;

  [[nodiscard]] ForgeResult<repositories::Mirror> find(const RepositoryRef& repository) const {
    const auto git = host.find_executable("git", "/");
    if (!git) {
      return tl::unexpected(ForgeError{ForgeError::Kind::refused, "git is not on the node's PATH"});
    }
    return api.remote(repository).map([&](Remote remote) {
      return repositories::Mirror{
          *git, mirrors_folder(state) / work.forge.text / folder_name(repository.full_name),
          std::move(remote), [*this, repository](const std::string& url) {
            return forges::find_submodule(api, work.repository, repository, url, starter)
                .and_then([&](const RepositoryRef& submodule) { return find(submodule); });
          }};
    });
  }
};

ForgeResult<repositories::CheckoutRequest> order_for(const RunSpec& spec,
                                                     const ForgeContext& forge_context,
                                                     const std::optional<Item>& now,
                                                     forges::Api& api) {
  const auto& work = *spec.hosted;
  const auto build_on = [&](const std::string& branch, const std::string& local_branch) {
    return api.find_pull(work.repository, branch).map([&](const auto& pull) {
      const bool is_open = pull && pull->fate == PullFate::open;
      return repositories::CheckoutRequest{.branch = is_open ? std::optional(branch) : std::nullopt,
                                           .local_branch = local_branch,
                                           .base = work.branch};
    });
  };
  if (!spec.about) {
    const auto& branch = forge_context.branch;
    return branch ? build_on(*branch, *branch) : repositories::CheckoutRequest{.base = work.branch};
  }
  const auto& subject = spec.about->subject;
  if (subject.kind == SubjectKind::issue) {
    return build_on(forge_context.branch.value_or(issue_branch(subject)), issue_branch(subject));
  }
  for (const auto& [delivery, event, is_request] : std::views::reverse(forge_context.events)) {
    if (event.head && event.subject.number == subject.number) {
      // Only Troupe's own later commit stands in for the one that the person has seen.
      const bool has_moved_on =
          now && now->head && std::ranges::count(forge_context.own_commits, now->head->commit) > 0;
      return repositories::CheckoutRequest{.pull = has_moved_on ? now->head : event.head,
                                           .local_branch = fmt::format("pull-{}", subject.number)};
    }
  }
  return tl::unexpected(
      ForgeError{ForgeError::Kind::absent, "the pull request's commit is not known"});
}

ForgeResult<Done> as_transient(const Result<Done>& written) {
  return written.map_error(
      [](const Failure& failure) { return ForgeError{.message = failure.message}; });
}

ForgeResult<Done> write_text(const fs::path& file, const std::string& text) {
  return as_transient(layers::write_whole(file, [&](int fd) { return write_all(fd, text); }));
}

ForgeResult<StartingPoint> check_out(const repositories::Mirror& mirror,
                                     repositories::CheckoutRequest order,
                                     const CheckoutFolder& folder, repositories::Spares spares) {
  order.folder = folder.work();
  order.spares = std::move(spares);
  return repositories::check_out(mirror, order).map([&](const repositories::Checkout& made) {
    StartingPoint start{made.commit, made.default_branch, order.base.value_or(made.default_branch)};
    start.gaps = made.gaps;
    if (order.pull) {
      start.base_branch = order.pull->base_branch;
      start.branch = order.pull->branch;
      start.from_fork = order.pull->from_fork;
    } else if (made.on_branch) {
      start.branch = order.branch;
    }
    return start;
  });
}

ForgeResult<StartingPoint> with_draft(const repositories::Mirror& mirror,
                                      const CheckoutFolder& folder, StartingPoint start) {
  return repositories::pull_diff(mirror.git, folder.work(), start.commit)
      .and_then([&](const repositories::PullDiff& draft) {
        start.draft_base = draft.base_commit;
        return write_text(folder.draft_diff(), draft.text);
      })
      .map([&](Done) { return std::move(start); });
}

// CI runs again on a newer commit, and so is its merge tried again.
std::optional<std::string> why_not_started(const Assignment& job, const Item& now) {
  const auto& about = job.spec.about.value();
  const auto is_outdated = [&](const FiredEvent& fired) {
    const auto& event = fired.event;
    return (event.type == EventType::ci || event.type == EventType::conflict) && now.head &&
           now.head->commit != event.head.value().commit;
  };
  if (!about.was_closed && std::ranges::all_of(job.forge_context->events, is_outdated)) {
    return runs::outdated_commit;
  }
  return runs::why_unwanted(about, now, false);
}

}  // namespace

bool needs_checkout(const Assignment& job, const fs::path& state) {
  if (!job.forge_context) {
    return false;
  }
  const auto start = starting_point(CheckoutFolder(state, job.lineage.root));
  const bool has_begun_setup =
      ::access(AttemptFolder(state, job.attempt).project().c_str(), F_OK) == 0;
  return (job.attempt == job.first && !has_begun_setup) || (start && !*start);
}

ForgeResult<repositories::Mirror> mirror_of(const HostedRepository& work, forges::Api& api,
                                            const Host& host, const fs::path& state) {
  return MirrorFinder{work, api, host, state}.find(work.repository);
}

ForgeResult<std::optional<Item>> present_state(const RunSpec& spec, forges::Api& api) {
  if (!spec.about) {
    return std::nullopt;
  }
  auto item = api.item(spec.about->subject);
  if (!item && item.error().kind == ForgeError::Kind::transient) {
    return failure_of(item);
  }
  return item ? std::optional(std::move(*item)) : std::nullopt;
}

void free_work_tree(const HostedRepository& work, const RunId& family, const fs::path& state) {
  const CheckoutFolder folder(state, family);
  if (layers::stat_entry(folder.baseline()).kind == layers::Kind::absent) {
    repositories::give_back(folder.work(), spares_of(work, folder, state));
  }
}

ForgeResult<std::optional<std::string>> prepare_checkout(const Assignment& job, forges::Api& api,
                                                         const Host& host, const Config& config) {
  const auto& state = config.state;
  const auto& work = *job.spec.hosted;
  const auto& events = job.forge_context->events;
  const auto starter = events.empty() ? std::nullopt : events.front().event.actor;
  const CheckoutFolder folder(state, job.lineage.root);
  const auto emptied = as_transient(
      remove_tree(folder.root).and_then([&](Done) { return layers::make_folders(folder.root); }));
  const auto now = emptied ? present_state(job.spec, api) : failure_of(emptied);
  if (auto cause = now && *now ? why_not_started(job, **now) : std::nullopt) {
    return cause;
  }
  const auto mirror =
      now ? MirrorFinder{work, api, host, state, starter}.find(work.repository) : failure_of(now);
  const auto order =
      mirror ? order_for(job.spec, *job.forge_context, *now, api) : failure_of(mirror);
  const auto plan = order.and_then([&](const repositories::CheckoutRequest& usual) {
    return job.earlier ? plan_continued_checkout(job, usual, *now, api, state)
                       : CheckoutPlan{usual};
  });
  auto start = plan ? check_out(*mirror, plan->order, folder, spares_of(work, folder, state))
                    : failure_of(plan);
  if (start && start->branch && plan->is_draft) {
    start = with_draft(*mirror, folder, std::move(*start));
  }
  if (!start) {
    return failure_of(start);
  }
  return gather_forge_facts(job, *now, start->commit, api, host, config)
      .and_then([&](const ForgeFacts& facts) {
        return write_text(folder.event(), hosted_event_text(job, *start, facts));
      })
      .and_then([&](Done) { return write_text(folder.facts(), to_text(Json(*start))); })
      .map([](Done) { return std::optional<std::string>(); });
}

// Only what the repository's own readers may have goes into a layer, since all of its runs share
// that.
ForgeResult<Done> check_out_commit(const HostedRepository& work, const std::string& commit,
                                   const fs::path& folder, forges::Api& api, const Host& host,
                                   const fs::path& state) {
  return mirror_of(work, api, host, state)
      .and_then([&](const repositories::Mirror& mirror) {
        return repositories::check_out(mirror, {.folder = folder, .commit = commit});
      })
      .map([](const repositories::Checkout&) { return Done{}; });
}

Result<std::optional<StartingPoint>> starting_point(const CheckoutFolder& folder) {
  const auto text = read_regular_file(folder.facts(), std::string::npos);
  if (!text && errno != ENOENT) {
    return system_failure("read " + folder.facts().string());
  }
  return text ? from_text<StartingPoint>(*text) : std::nullopt;
}

}  // namespace troupe
