#pragma once

#include "drivers/repositories/draft.hpp"
#include "drivers/repositories/trees.hpp"
#include "drivers/workspace/change_policy.hpp"

namespace troupe::repositories {

// These are GitHub's limits on the size of a file, in a commit and in LFS.
constexpr std::int64_t max_file_size = 100L << 20;
constexpr std::int64_t max_lfs_size = 2L << 30;

constexpr const char* size_remark = "Files over 100 MB, or over 2 GB in Git LFS, are withheld.";
constexpr const char* submodules_remark = "Changes to submodules are withheld.";

bool is_pinned(const CheckoutRecord& record, const std::string& path);

// A TreePolicy checks git's trees against the change policy. A commit is compared with what git
// would have made of its parents, so what came with a merge is no change of the job's.
class TreePolicy {
 public:
  explicit TreePolicy(Draft& draft);

  struct Verdict {
    std::string tree;  // The forbidden changes are reverted in this tree.
    Paths files;       // These changes are left.
    bool is_whole = true;
  };

  // Checks a tree that has one or two parents, and records what is forbidden in the draft.
  Verdict judge(const Words& parents, const std::string& tree);

  [[nodiscard]] bool holds_secret(std::string_view bytes) const {
    return policy_.holds_secret(bytes);
  }

 private:
  struct Blob {
    bool holds_secret = false;
    bool is_too_large = true;
    bool suits_lfs = false;  // The blob is a pointer, or empty.
    std::optional<std::string> lfs_object;
  };

  void read_blobs_of(const Edits& edits);
  Paths unconverted_among(const Edits& edits);
  // Returns a remark, which may be empty, if the edit is forbidden.
  [[nodiscard]] std::optional<std::string> objection(const std::string& path, const Edit& edit,
                                                     bool conflicted) const;
  Paths forbidden_among(const Edits& edits, const Paths& conflicts);

  Draft& draft_;
  layers::ChangePolicy policy_;
  std::map<std::string, Blob> blobs_;
};

}  // namespace troupe::repositories
