#pragma once

#include <string>

#include "config/config.hpp"
#include "messages/metering.hpp"
#include "messages/run_spec.hpp"

namespace troupe {

// Returns the base URL of a model API as the job sees it, with the runner's mark for the gateway.
std::string job_side_url(ModelApi api);

// Returns the provider that the run's model names, or null if the config lacks it.
const Provider* provider_of(const RunSpec& spec, const Config& config);

// Returns the name by which the provider knows a model. With a built-in provider a colon sets off
// pi's thinking level, except in a fine-tuned model's name.
std::string model_id(const Provider& provider, const std::string& name);

// Returns the config's settings for a model. They are empty if it does not list the model.
Model model_of(const Provider& provider, const std::string& name);

}  // namespace troupe
