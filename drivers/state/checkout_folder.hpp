#pragma once

#include <filesystem>

#include "messages/ids.hpp"

namespace troupe {

// A family on a hosted repository works in this folder until its changes have been published.
struct CheckoutFolder {
  std::filesystem::path root;

  CheckoutFolder(const std::filesystem::path& state, const RunId& family)
      : root(state / "checkouts" / family.text) {}

  [[nodiscard]] std::filesystem::path work() const { return root / "work"; }
  [[nodiscard]] std::filesystem::path event() const { return root / "event.json"; }
  [[nodiscard]] std::filesystem::path facts() const { return root / "facts.json"; }
  [[nodiscard]] std::filesystem::path draft_diff() const { return root / "draft.diff"; }
  // Jobs can read this folder, which has a diff, images, logs and lists from the forge.
  [[nodiscard]] std::filesystem::path forge_files() const { return root / "forge"; }
  // The sandbox's copy of the work tree is kept here while no job has it.
  [[nodiscard]] std::filesystem::path copy() const { return root / "copy"; }
  // The baseline records the work tree before a job without a sandbox began in it.
  [[nodiscard]] std::filesystem::path baseline() const { return root / "baseline"; }
};

}  // namespace troupe
