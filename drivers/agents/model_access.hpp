#pragma once

#include <string>

#include "config/config.hpp"
#include "messages/metering.hpp"
#include "messages/run_spec.hpp"

namespace troupe {

// The base URL of a model API as the job sees it, with the runner's mark for the gateway.
std::string job_side_url(ModelApi api);

// The provider that the run's model names, if the config has it.
const Provider* provider_of(const RunSpec& spec, const Config& config);

// The name that the provider knows. With a built-in provider a colon sets off pi's thinking level,
// except in a fine-tuned model's name.
std::string model_id(const Provider& provider, const std::string& name);

// What the config says of a model, which is nothing if it does not list it.
Model model_of(const Provider& provider, const std::string& name);

}  // namespace troupe
