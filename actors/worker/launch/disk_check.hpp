#pragma once

#include <filesystem>

#include "drivers/keeper/disk_usage.hpp"
#include "drivers/keeper/ranking.hpp"
#include "messages/failure.hpp"

namespace troupe {

// Judges what the node writes for one attempt before its keeper starts. A copy that has filled the
// state's disk would hold up all other runs, so it is removed, and the check fails as `too_large`.
class DiskCheck {
 public:
  DiskCheck(const std::filesystem::path& state, const AttemptFolder& attempt);

  // `fetched` says whether the checkout succeeded. If it did not, the mirror may be the cause.
  [[nodiscard]] Result<Done> after_checkout(const std::filesystem::path& checkout,
                                            bool fetched) const;

  // `built` is the result of building the job's sandbox, which makes its layer.
  [[nodiscard]] Result<Done> after_layer(const Result<Done>& built) const;

 private:
  [[nodiscard]] bool is_filled_by(const std::filesystem::path& copy) const;
  [[nodiscard]] bool is_filled_by_mirror() const;
  [[nodiscard]] Result<Done> fail_after(const Result<Done>& copy_removed) const;

  std::filesystem::path state_;
  Ranking ranking_;
  JobFiles files_;
};

}  // namespace troupe
