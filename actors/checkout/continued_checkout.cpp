#include "actors/checkout/continued_checkout.hpp"

#include "drivers/state/attempt_folder.hpp"
#include "drivers/workspace/findings.hpp"

namespace troupe {
namespace {

CheckoutPlan at_earlier_start(repositories::CheckoutRequest order, const StartingPoint& start) {
  if (order.pull && (start.from_fork || start.branch == order.pull->branch)) {
    order.pull->commit = start.commit;
    return {std::move(order)};
  }
  return {{.branch = start.branch,
           .local_branch = start.branch.value_or(""),
           .base = start.base_branch,
           .start_at = start.commit},
          start.draft_base.has_value()};
}

// Work that has been merged is in the base, which the usual checkout has.
ForgeResult<CheckoutPlan> on_published_branch(repositories::CheckoutRequest usual,
                                              const PublishedWork& published,
                                              const RepositoryRef& repository, forges::Api& api) {
  const auto pull = api.find_pull(repository, published.branch);
  if (!pull || !*pull || (*pull)->fate == PullFate::merged) {
    return pull.map([&](const auto&) { return CheckoutPlan{std::move(usual)}; });
  }
  return api.item({repository, SubjectKind::pull_request, (*pull)->number})
      .map([&](const Item& now) {
        return CheckoutPlan{{.branch = published.branch,
                             .local_branch = published.branch,
                             .base = now.head.value().base_branch},
                            published.is_draft};
      });
}

}  // namespace

bool has_files_to_continue(const EarlierWork& earlier, const std::filesystem::path& state) {
  const auto ended = earlier.files
                         ? layers::open_ended_layer({AttemptFolder(state, *earlier.files).layer()})
                         : layers::EndedLayer{};
  return !ended || (ended->findings &&
                    (!ended->findings->changes.empty() || !ended->findings->commit.empty()));
}

ForgeResult<CheckoutPlan> plan_continued_checkout(const Assignment& job,
                                                  repositories::CheckoutRequest usual,
                                                  const std::optional<Item>& subject_now,
                                                  forges::Api& api,
                                                  const std::filesystem::path& state) {
  const auto& earlier = job.earlier.value();
  if (has_files_to_continue(earlier, state)) {
    const auto start = starting_point(CheckoutFolder(state, earlier.root)).value_or(std::nullopt);
    if (!start) {
      return tl::unexpected(ForgeError{ForgeError::Kind::refused,
                                       "the checkout of run " + earlier.root.text + " is gone"});
    }
    return at_earlier_start(std::move(usual), *start);
  }
  // Only those who may write can have pushed to a branch of the repository itself.
  if (usual.pull && subject_now && subject_now->head && !subject_now->head->from_fork) {
    usual.pull = subject_now->head;
  }
  if (!earlier.published || (usual.pull && usual.pull->branch == earlier.published->branch)) {
    return CheckoutPlan{std::move(usual)};
  }
  return on_published_branch(std::move(usual), *earlier.published,
                             job.spec.hosted.value().repository, api);
}

}  // namespace troupe
