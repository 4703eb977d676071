#include "drivers/store/codecs.hpp"

#include "drivers/json.hpp"

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SecretRef, source, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelRef, provider, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mount, path, writable)

}  // namespace troupe

template <>
struct nlohmann::adl_serializer<troupe::Command> {
  static void to_json(json& out, const troupe::Command& command) { out = command.text(); }
  static troupe::Command from_json(const json& in) {
    return troupe::Command::parse(in.get<std::string>()).value();
  }
};

template <>
struct nlohmann::adl_serializer<troupe::EnvValue> {
  static void to_json(json& out, const troupe::EnvValue& value) {
    std::visit([&](const auto& alternative) { out = alternative; }, value);
  }
  static void from_json(const json& in, troupe::EnvValue& value) {
    if (in.is_string()) {
      value = in.get<std::string>();
    } else {
      value = in.get<troupe::SecretRef>();
    }
  }
};

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunSpec, flow, task, command, folder, driver,
                                                executable, model, timeout, silence, attempts,
                                                retry_delay, retry_lost, env, skills_dir,
                                                extensions, packages, max_turns, max_tokens,
                                                max_cost_usd, open_network, hosts, mounts, image,
                                                allow_changes, loop, node)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Changes, state, files, withheld, conflicts, branch,
                                                message)

std::string encode_changes(const Changes& changes) { return to_text(Json(changes)); }

std::optional<Changes> decode_changes(std::string_view text) { return from_text<Changes>(text); }

std::string encode_spec(const RunSpec& spec) { return to_text(Json(spec)); }

std::optional<RunSpec> decode_spec(std::string_view text) { return from_text<RunSpec>(text); }

}  // namespace troupe
