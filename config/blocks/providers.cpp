#include <algorithm>
#include <array>

#include "config/blocks/blocks.hpp"
#include "config/blocks/models.hpp"
#include "config/blocks/named_values.hpp"
#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

struct ListedPrice {
  const char* provider;
  const char* model;
  Price price;
};

constexpr auto listed_prices = std::to_array<ListedPrice>({
#include "config/builtin/prices.inc"
});

Provider builtin(ModelApi api, const char* url, const char* variable) {
  return {.api = api, .url = url, .key = SecretRef{.name = variable}, .builtin = true};
}

// Removes the slashes at the end of the path, and leaves a query as it is.
std::optional<std::string> as_api_root(const Value& value) {
  auto url = as_url(value) ? as_name(value) : std::nullopt;
  if (!url) {
    return std::nullopt;
  }
  if (url->find('#') != std::string::npos) {
    value.reject("has a fragment, which no server receives; remove the # and what follows it");
    return std::nullopt;
  }
  const auto query = std::min(url->find('?'), url->size());
  const auto path_end = url->find_last_not_of('/', query - 1) + 1;
  return url->erase(path_end, query - path_end);
}

void read_provider(Fields& fields, const std::filesystem::path& root, Provider& provider) {
  const auto needed = [&](std::string_view key, std::string_view advice) {
    return provider.builtin ? fields[key] : fields[key].required(advice);
  };
  assign(provider.api, as_enum<ModelApi>(needed("api", offer(names_of<ModelApi>()))));
  assign(provider.url, as_api_root(needed("url", "give the root of the provider's API")));
  assign(provider.key, as_secret(fields["key"], root));
  read_headers(fields["headers"], root, provider.headers);
  read_models(fields["models"], provider.models);
}

}  // namespace

void read_providers(const Value& block, Config& config) {
  config.providers = {
      {"anthropic",
       builtin(ModelApi::anthropic_messages, "https://api.anthropic.com", "ANTHROPIC_API_KEY")},
      {"openai",
       builtin(ModelApi::openai_responses, "https://api.openai.com/v1", "OPENAI_API_KEY")},
  };
  for (const auto& [provider, model, price] : listed_prices) {
    config.providers.at(provider).models[model].price = price;
  }
  for (const auto& [name, value] : block.entries()) {
    if (!is_word(name, "._-")) {
      value.reject("is not a provider's name; use only A-Z a-z 0-9 . _ -");
    }
    auto& provider = config.providers[name];
    read_fields(provider.builtin ? value : value.required("give the provider an api and a url"),
                [&](Fields& fields) { read_provider(fields, config.root, provider); });
  }
}

}  // namespace troupe::reading
