#pragma once

#include <optional>

#include "config/config.hpp"
#include "messages/run_spec.hpp"

namespace troupe {

// The variable in which an agent finds its provider's key.
constexpr const char* provider_key_variable = "TROUPE_PROVIDER_KEY";

// The model that a run is to use.
struct ModelAccess {
  ModelRef model;
  Provider provider;
  std::optional<Price> price;
};

}  // namespace troupe
