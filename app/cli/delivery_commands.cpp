// This file has the commands `deliveries` and `explain`.

#include <fcntl.h>
#include <fmt/core.h>

#include "actors/triggers/forge_rules.hpp"
#include "actors/worker/launch/launch.hpp"
#include "app/api/delivery_json.hpp"
#include "app/api/run_filter.hpp"
#include "app/cli/command_groups.hpp"
#include "app/cli/output.hpp"
#include "app/cli/records.hpp"
#include "app/cli/text/delivery_text.hpp"
#include "app/cli/time_options.hpp"
#include "config/blocks/forges.hpp"
#include "drivers/forges/forge.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/fd.hpp"
#include "messages/text/wording.hpp"

namespace troupe::cli {
namespace {

constexpr std::size_t max_payload_bytes = 25UL << 20;

struct DeliveryOptions {
  Query filter;
  std::string subject;
  std::optional<std::string> forge;
  std::optional<std::string> event;
};

Outcome list_deliveries(const Invocation& call, const Query& options) {
  const auto query = with_exact_since(options);
  const auto filter = query ? delivery_filter(*query, max_list) : failure_of(query);
  const auto records = filter ? Records::open(call) : failure_of(filter);
  const auto list = records ? (*records)->deliveries(*filter) : failure_of(records);
  return list.map([&](const std::vector<Delivery>& all) {
    return present_list(call, deliveries_view(all), deliveries_text(all, terminal_width()),
                        matching("deliveries", options));
  });
}

Outcome explain_delivery(const Invocation& call, const std::string& id) {
  return Records::open(call)
      .and_then([&](const auto& records) { return records->delivery(id); })
      .map([&](const Delivery& delivery) {
        return present(call, delivery_view(delivery), explanation_text(delivery));
      });
}

Result<std::string> read_payload(const std::string& file) {
  const Fd fd(file == "-" ? ::dup(STDIN_FILENO) : ::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd) {
    return fail(Fault::invalid, system_failure("read " + file).value().message);
  }
  auto payload = read_up_to(fd.get(), max_payload_bytes + 1);
  if (payload.size() > max_payload_bytes) {
    return fail(Fault::invalid, file + " is over 25 MiB, which the receiver would refuse");
  }
  return payload;
}

// A flow's text is in the repository, which is out of reach unless the project is a clone of it.
std::string prompt_for(const RunSpec& spec, const Config& config) {
  std::optional<Flow> flow;
  if (spec.flow) {
    flow = find_flow(*spec.flow, config.root, spec.skills_dir)
               .value_or(
                   Flow{.body = fmt::format("(the flow {}, from the default branch)", *spec.flow)});
  }
  return prompt_text(spec, flow, "event.json");
}

Outcome explain_payload(const Invocation& call, Delivery delivery, const std::string& payload,
                        const Config& config) {
  const auto forge = config.forges.find(delivery.forge);
  const auto type =
      forge == config.forges.end() ? from_name<ForgeType>(delivery.forge.text) : forge->second.type;
  if (!type) {
    return fail(Fault::invalid,
                fmt::format("--forge is {}, which is not among the config's `forges`; {}",
                            reading::quote(delivery.forge.text),
                            reading::advice_for_unknown_forge(delivery.forge.text, config)));
  }
  const auto event = forges::driver_of(*type).read(delivery.event, payload);
  const auto decision =
      event ? decide(delivery, *event, presumed_sender(*event, {}, delivery.forge, config), {},
                     config)
                  .stored
            : DecideDelivery{.ignored = event.error()};
  delivery.trials = decision.trials;
  delivery.decision = decision.run ? DeliveryDecision::fired : DeliveryDecision::ignored;
  RunSpec spec;
  if (const auto& run = decision.run) {
    delivery.trigger = run->origin.trigger;
    spec = run->spec;
  } else {
    delivery.reason = decision.ignored->reason;
    delivery.message = decision.ignored->message;
  }
  const auto prompt = decision.run ? std::optional(prompt_for(spec, config)) : std::nullopt;
  auto view = delivery_view(delivery);
  view.update({{"flow", spec.flow},
               {"command", spec.command ? View(spec.command->text()) : View()},
               {"prompt", prompt}});
  return present(
      call, view,
      explanation_text(delivery) +
          (prompt ? "\nIf its author may write to the repository, the prompt is:\n\n" + *prompt
                  : ""));
}

Outcome explain(const Invocation& call, const DeliveryOptions& given) {
  if (!given.forge && !given.event) {
    return explain_delivery(call, given.subject);
  }
  if (!given.forge || !given.event) {
    return fail(Fault::invalid, "a saved payload needs both --forge and --event");
  }
  auto offline = call;
  offline.command += " --forge";
  return offline.config().and_then([&](const Config& config) {
    return read_payload(given.subject).and_then([&](const std::string& payload) {
      return explain_payload(call, {.forge = {*given.forge}, .event = *given.event}, payload,
                             config);
    });
  });
}

}  // namespace

void add_delivery_commands(Syntax troupe) {
  auto& given = troupe.keep<DeliveryOptions>();
  troupe
      .command("deliveries", "List webhook deliveries, newest first",
               [&](const auto& call) { return list_deliveries(call, given.filter); })
      .option("--decision", given.filter["decision"], "Only those with this decision")
      .offers(reading::names_of<DeliveryDecision>())
      .option("--since", given.filter["since"], about_since)
      .option("--repo", given.filter["repository"], "Only those about this OWNER/NAME")
      .option("--trigger", given.filter["trigger"], "Only those that fired this rule")
      .option("--limit", given.filter["limit"], "At most this many; 50 by default")
      .takes(usage::Takes::number);
  troupe
      .command("explain", "Say why a delivery, or a saved payload, does or does not fire",
               [&](const auto& call) { return explain(call, given); })
      .option("DELIVERY", given.subject, "Its id; with --forge, a payload's file")
      .takes(usage::Takes::file)
      .required()
      .option("--forge", given.forge, "The name of the forge that a saved payload is from")
      .option("--event", given.event, "Its event, in the forge's words");
}

}  // namespace troupe::cli
