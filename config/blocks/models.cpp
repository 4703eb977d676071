#include "config/blocks/models.hpp"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "config/document/scalars.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

using Kind = Node::Kind;

constexpr std::int64_t max_tokens = 1'000'000'000;

// Cached tokens without a price of their own cost as much as others, rather than nothing.
Price read_price(Fields& fields) {
  constexpr std::string_view advice = "give the price of a million tokens, in US dollars";
  const auto input = as_dollars(fields["input"].required(advice)).value_or(0);
  return {.input = input,
          .output = as_dollars(fields["output"].required(advice)).value_or(0),
          .cache_read = as_dollars(fields["cacheRead"]).value_or(input),
          .cache_write = as_dollars(fields["cacheWrite"]).value_or(input)};
}

// The prices stand either among the model's keys or under `cost`, which frees `input` for a list.
void read_either_price(Fields& fields, Model& model) {
  const bool lists_input = fields["input"].is(Kind::list);
  const auto cost = fields["cost"];
  std::vector<Value> prices;
  for (const std::string_view key : {"input", "output", "cacheRead", "cacheWrite"}) {
    if (const auto price = fields[key]; price && !(key == "input" && lists_input)) {
      prices.push_back(price);
    }
  }
  if (!prices.empty() && (cost || lists_input)) {
    prices.front().reject(std::string("cannot be set beside ") +
                          (cost ? "cost" : "a list for input") +
                          "; write all the prices as cost: {input: 3, output: 15}");
  } else if (!prices.empty()) {
    model.price = read_price(fields);
  }
  read_fields(cost, [&](Fields& nested) { model.price = read_price(nested); });
}

std::vector<std::string> read_input_kinds(const Value& list) {
  std::vector<std::string> kinds;
  for (const auto& item : list.items()) {
    assign(kinds.emplace_back(), as_one_of(item.required("use text or image"), {"text", "image"}));
  }
  if (std::ranges::find(kinds, "text") == kinds.end()) {
    list.reject("lacks text, which every agent sends; write [text] or [text, image]");
  }
  return kinds;
}

// An unquoted word is a boolean or a number if it reads as one anywhere else in the config.
nlohmann::json scalar_json(const Node& node) {
  if (node.kind == Kind::quoted) {
    return node.text;
  }
  Report ignored("");
  if (const auto flag = as_flag(Value(node, ignored))) {
    return *flag;
  }
  if (const auto whole = parse_number<std::int64_t>(node.text)) {
    return *whole;
  }
  const auto number = parse_number<double>(node.text);
  return number && std::isfinite(*number) ? nlohmann::json(*number) : nlohmann::json(node.text);
}

nlohmann::json json_of(const Node& node) {
  if (node.kind != Kind::list && node.kind != Kind::mapping) {
    return scalar_json(node);
  }
  auto json = node.kind == Kind::list ? nlohmann::json::array() : nlohmann::json::object();
  for (const auto& child : node.children) {
    if (child.node->kind != Kind::null) {
      (json.is_array() ? json.emplace_back() : json[child.key]) = json_of(*child.node);
    }
  }
  return json;
}

void read_model(Fields& fields, Model& model) {
  read_either_price(fields, model);
  model.context_window = as_integer(fields["contextWindow"], 1, max_tokens);
  model.max_output_tokens = as_integer(fields["maxOutputTokens"], 1, max_tokens);
  if (model.context_window && model.max_output_tokens > model.context_window) {
    fields["maxOutputTokens"].reject("is more than contextWindow, which includes it; lower it");
  }
  model.reasoning = as_flag(fields["reasoning"]);
  if (const auto input = fields["input"]; input.is(Kind::list)) {
    model.input = read_input_kinds(input);
  }
  if (const auto compat = fields["compat"]; !compat.entries().empty()) {
    model.compat =
        json_of(compat.node()).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
}

}  // namespace

void read_models(const Value& block, std::map<std::string, Model>& models) {
  for (const auto& entry : block.entries()) {
    // `MODEL: {}` names a model whose price is not known.
    if (entry.second.is_empty()) {
      models.erase(entry.first);
    } else {
      read_fields(entry.second, [&](Fields& fields) { read_model(fields, models[entry.first]); });
    }
  }
}

}  // namespace troupe::reading
