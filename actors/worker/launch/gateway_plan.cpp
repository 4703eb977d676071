#include "actors/worker/launch/gateway_plan.hpp"

#include <fmt/core.h>

#include "drivers/agents/model_access.hpp"
#include "drivers/keeper/runner_orders.hpp"
#include "drivers/secrets/secret_command.hpp"
#include "drivers/secrets/secrets.hpp"

namespace troupe {
namespace {

constexpr std::int64_t default_max_turns = 200;

std::string new_job_token() { return "troupe-" + RunId::generate().text + RunId::generate().text; }

// Loading the config checks this too, but the config may have changed since the run was submitted.
Checked<Done> check_cost_cap(const RunSpec& spec, const Budgets& budgets, bool priced) {
  if (spec.max_cost_usd && !priced) {
    return refuse(Reason::price_missing,
                  "`maxCostUsd` needs the model's price; add it to the provider's `models`");
  }
  for (const auto& [window, budget] : budgets) {
    if (budget.usd && (!spec.max_cost_usd || *spec.max_cost_usd > *budget.usd)) {
      return refuse(Reason::cost_cap_missing,
                    fmt::format("the {} budget needs this run to have a `maxCostUsd` of at most {}",
                                name_of(window), *budget.usd));
    }
  }
  return Done{};
}

tl::expected<ProviderHeader, std::string> secret_header(ProviderHeader header,
                                                        const SecretRef& secret) {
  auto value = read_secret(secret);
  if (!value) {
    return tl::make_unexpected(value.error());
  }
  if (value->find_first_of("\r\n") != std::string::npos) {
    return tl::make_unexpected("its secret has more than one line");
  }
  header.value = std::move(*value);
  header.is_secret = true;
  if (secret.source == SecretRef::Source::command) {
    header.renewal = secret_program(secret);
  }
  return header;
}

// Anthropic's API takes keys in a header of its own, and tokens that expire as every other does.
ProviderHeader key_header(ModelApi api, const SecretRef& key) {
  return api == ModelApi::anthropic_messages && key.source != SecretRef::Source::command
             ? ProviderHeader{.name = "x-api-key"}
             : ProviderHeader{.name = "authorization", .prefix = "Bearer "};
}

// `owner` names the provider or the server in the refusal that a missing secret causes.
Checked<std::vector<ProviderHeader>> resolve_headers(const NamedValues& wanted,
                                                     const std::string& owner, Reason if_missing) {
  std::vector<ProviderHeader> headers;
  for (const auto& [header_name, value] : wanted) {
    const auto* secret = std::get_if<SecretRef>(&value);
    auto header = secret != nullptr
                      ? secret_header({.name = header_name}, *secret)
                      : ProviderHeader{.name = header_name, .value = std::get<std::string>(value)};
    if (!header) {
      return refuse(if_missing,
                    fmt::format("{} lacks its header {}: {}", owner, header_name, header.error()));
    }
    headers.push_back(std::move(*header));
  }
  return headers;
}

Checked<std::vector<ProviderHeader>> headers_of(const Provider& provider, const std::string& name) {
  auto headers = resolve_headers(provider.headers, fmt::format("the provider \"{}\"", name),
                                 Reason::provider_key_missing);
  if (!headers || !provider.key) {
    return headers;
  }
  const auto blank = key_header(provider.api, *provider.key);
  if (provider.headers.contains(blank.name)) {
    return headers;
  }
  auto key = secret_header(blank, *provider.key);
  if (!key) {
    return refuse(Reason::provider_key_missing,
                  fmt::format("the provider \"{}\" has no key: {}. It takes an API key; "
                              "subscription logins do not work",
                              name, key.error()));
  }
  headers->push_back(std::move(*key));
  return headers;
}

Checked<Upstream> reach_model(const LaunchContext& context) {
  const auto& spec = context.job.spec;
  if (!spec.model || spec.model->provider.empty()) {
    return refuse(Reason::model_missing,
                  "an agent needs `model: PROVIDER/MODEL` (on the command line, --model)");
  }
  const auto& provider_name = spec.model->provider;
  const auto* provider = provider_of(spec, context.config);
  if (provider == nullptr) {
    return refuse(Reason::provider_unknown,
                  fmt::format("no provider is called \"{}\"; add it to `providers` in troupe.yaml",
                              provider_name));
  }
  const auto model = model_id(*provider, spec.model->name);
  const auto price = model_of(*provider, model).price;
  if (const auto capped = check_cost_cap(spec, context.config.budgets, price.has_value());
      !capped) {
    return failure_of(capped);
  }
  return headers_of(*provider, provider_name).map([&](std::vector<ProviderHeader> headers) {
    return Upstream{.api = provider->api,
                    .url = provider->url,
                    .headers = std::move(headers),
                    .token = new_job_token(),
                    .models = {{model, price}},
                    .provider_tools = spec.network.open,
                    .has_tiers = provider_name == "openai" ||
                                 provider->url.starts_with("https://api.openai.com/"),
                    .provider_wait = spec.provider_wait,
                    .serves_agent = context.driver.protocol.has_value()};
  });
}

Checked<McpAccess> reach_mcp_servers(const RunSpec& spec, WorkerCommand& command) {
  McpAccess access{.token = new_job_token()};
  for (const auto& planned : command.mcp) {
    if (!planned.is_remote()) {
      continue;
    }
    const auto& server = spec.mcp.at(planned.name);
    auto headers = resolve_headers(
        server.headers, fmt::format("the MCP server \"{}\"", planned.name), Reason::secret_missing);
    if (!headers) {
      return failure_of(headers);
    }
    access.servers[planned.name] = {server.url, std::move(*headers)};
    command.env[mcp_key_variable] = access.token;
  }
  return access;
}

// A command may well call no model, and a plain worker may only want the model's name.
bool can_run_without_model(const LaunchContext& context, Reason lack) {
  const auto& spec = context.job.spec;
  if (!context.driver.protocol) {
    return lack != Reason::price_missing && lack != Reason::cost_cap_missing;
  }
  return spec.command && (!spec.model || lack == Reason::provider_key_missing);
}

Allowance what_is_left(const RunSpec& spec, const Usage& used) {
  Allowance left{.turns = spec.max_turns.value_or(default_max_turns) - used.turns};
  if (spec.max_tokens) {
    left.tokens = *spec.max_tokens - used.tokens();
  }
  if (spec.max_cost_usd) {
    left.usd = *spec.max_cost_usd - used.cost_usd.value_or(0);
  }
  return left;
}

// A plain worker finds the gateway under the variables that the providers' own libraries read. If
// the run sets the URL or the key itself, neither is set here, since a mix would send a key astray.
void point_at_model(const Upstream& upstream, bool is_agent, WorkerCommand& command) {
  const std::string family = upstream.api == ModelApi::anthropic_messages ? "ANTHROPIC" : "OPENAI";
  auto& env = command.env;
  if (is_agent) {
    env[command.token_variable] = upstream.token;
  } else if (!env.contains(family + "_BASE_URL") && !env.contains(family + "_API_KEY")) {
    env[family + "_BASE_URL"] = job_side_url(upstream.api);
    env[family + "_API_KEY"] = upstream.token;
  }
}

void point_at_proxy(WorkerCommand& command) {
  for (const char* name : {"HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"}) {
    command.env[name] = gateway_url_mark;
  }
  command.env["NO_PROXY"] = command.env["no_proxy"] = "127.0.0.1,localhost";
}

}  // namespace

Checked<std::optional<GatewayPlan>> plan_gateway(const LaunchContext& context,
                                                 WorkerCommand& command) {
  const auto& spec = context.job.spec;
  const bool is_agent = context.driver.protocol.has_value();
  GatewayPlan plan{.allowance = what_is_left(spec, context.job.used),
                   .proxies = context.config.sandbox != Sandbox::none && !spec.network.open};
  if (auto upstream = reach_model(context)) {
    point_at_model(*upstream, is_agent, command);
    plan.upstream = std::move(*upstream);
  } else if (!can_run_without_model(context, upstream.error().reason)) {
    return failure_of(upstream);
  }
  auto mcp = reach_mcp_servers(spec, command);
  if (!mcp) {
    return failure_of(mcp);
  }
  plan.mcp = std::move(*mcp);
  if (!is_agent && !context.project.shell_command && !plan.upstream &&
      (!plan.proxies || !spec.network.lists_any())) {
    return std::optional<GatewayPlan>();
  }
  // The proxy is set even with no host to allow, so that the record can name those that the job
  // asked for.
  if (plan.proxies) {
    point_at_proxy(command);
    command.proxy = plan.network = spec.network;
  }
  return plan;
}

}  // namespace troupe
