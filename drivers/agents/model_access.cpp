#include "drivers/agents/model_access.hpp"

#include "drivers/keeper/runner_orders.hpp"

namespace troupe {

std::string job_side_url(ModelApi api) {
  // Anthropic's client adds the /v1 that OpenAI's expects to be given.
  return std::string(gateway_url_mark) + (api == ModelApi::anthropic_messages ? "" : "/v1");
}

std::string model_id(const Provider& provider, const std::string& name) {
  return provider.builtin && !name.starts_with("ft:") ? name.substr(0, name.find(':')) : name;
}

Model model_of(const Provider& provider, const std::string& name) {
  const auto known = provider.models.find(name);
  return known == provider.models.end() ? Model{} : known->second;
}

const Provider* provider_of(const RunSpec& spec, const Config& config) {
  const auto known =
      spec.model ? config.providers.find(spec.model->provider) : config.providers.end();
  return known == config.providers.end() ? nullptr : &known->second;
}

}  // namespace troupe
