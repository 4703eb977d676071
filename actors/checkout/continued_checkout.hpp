#pragma once

#include <filesystem>

#include "actors/checkout/forge_checkout.hpp"

// A continuation's checkout has to fit the work that it goes on with.
namespace troupe {

struct CheckoutPlan {
  repositories::CheckoutRequest order;
  bool is_draft = false;  // The branch is a draft's, whose work has not passed its checks.
};

// Tells whether the earlier work has changes in a layer. If it has none, the forge's newest commit
// will do.
bool has_files_to_continue(const EarlierWork& earlier, const std::filesystem::path& state);

// Unpublished changes lie on the commit that they were made on. Published ones are on their branch,
// with whatever people have added since. `usual` is what a new run would check out.
ForgeResult<CheckoutPlan> plan_continued_checkout(const Assignment& job,
                                                  repositories::CheckoutRequest usual,
                                                  const std::optional<Item>& subject_now,
                                                  forges::Api& api,
                                                  const std::filesystem::path& state);

}  // namespace troupe
