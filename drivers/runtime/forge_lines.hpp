#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "config/config.hpp"
#include "drivers/forges/forge.hpp"

namespace troupe {

// Each forge has a thread for each of these, so a slow call holds up only its own kind of work.
enum class ForgeLane : std::uint8_t { intake, checkout, publishing };

// The node's connections to forges, and the threads that wait for them. Both are made on first use.
class ForgeLines {
 public:
  ForgeLines();
  ~ForgeLines();

  // Work in one lane goes in order, and never side by side.
  void post(ForgeKind forge, ForgeLane lane, std::function<void()> work);

  Asked<std::shared_ptr<forges::Api>> api(ForgeKind forge, const Config& config);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace troupe
