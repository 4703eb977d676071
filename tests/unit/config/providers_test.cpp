#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

class Providers : public ScratchProject {
 protected:
  static std::string with(const std::string& keys) { return "providers: {openai: {" + keys + "}}"; }
  static std::string with_model(const std::string& keys) {
    return with("models: {gpt-6-sol: {" + keys + "}}");
  }

  [[nodiscard]] Provider provider(const std::string& keys) const {
    return load(with(keys)).providers.at("openai");
  }
  [[nodiscard]] Model model(const std::string& keys) const {
    return load(with_model(keys)).providers.at("openai").models.at("gpt-6-sol");
  }
};

TEST_F(Providers, SettingsAloneKeepTheListedPrice) {
  const auto set =
      model("contextWindow: 9000, maxOutputTokens: 800, reasoning: no, input: [text, image]");
  EXPECT_EQ(set.price.value().output, 10);
  EXPECT_EQ(set.context_window, 9000);
  EXPECT_EQ(set.max_output_tokens, 800);
  EXPECT_EQ(set.reasoning, false);
  EXPECT_EQ(set.input, (std::vector<std::string>{"text", "image"}));
  EXPECT_FALSE(provider("models: {new: {reasoning: true}}").models.at("new").price);
}

TEST_F(Providers, PricesStandAmongTheSettingsOrUnderCost) {
  for (const auto* keys :
       {"input: 1, output: 7, reasoning: true", "input: [text], cost: {input: 1, output: 7}"}) {
    const auto price = model(keys).price.value();
    EXPECT_EQ(price.output, 7) << keys;
    EXPECT_EQ(price.cache_read, 1) << keys;
  }
}

TEST_F(Providers, CompatBecomesJsonWithItsTypes) {
  EXPECT_EQ(model("compat: {a: off, b: 'true', c: -3, d: {e: [x, 0.5, inf]}, f: null}").compat,
            R"({"a":false,"b":"true","c":-3,"d":{"e":["x",0.5,"inf"]}})");
  EXPECT_EQ(model("compat: {}").compat, "");
}

TEST_F(Providers, RefusesWrongModels) {
  expect_problems({
      {with_model("input: [text], output: 2"), "output cannot be set beside a list for input"},
      {with_model("input: 1, cost: {input: 1, output: 2}"), "input cannot be set beside cost"},
      {with_model("cacheRead: 1"), "gpt-6-sol.input is missing"},
      {with_model("cost: {}"), "cost.output is missing"},
      {with_model("input: [image]"), "input lacks text"},
      {with_model("input: [text, imge]"), R"(did you mean "image"?)"},
      {with_model("contextWindow: 128k"), "a whole number from 1"},
      {with_model("contextWindow: 10, maxOutputTokens: 11"), "is more than contextWindow"},
      {with_model("compat: [a]"), "compat must be a mapping"},
  });
}

TEST_F(Providers, AQueryStaysAsItIs) {
  EXPECT_EQ(provider("url: 'https://a.test/v1/?to=/b/&v=1/'").url, "https://a.test/v1?to=/b/&v=1/");
  expect_part(problems(with("url: 'https://a.test/v1?v=1#top'")), "has a fragment");
}

TEST_F(Providers, AHeaderIsTextOrASecretThatNoJobSees) {
  const auto config = load(with("headers: {X-Title: My app, API-Key: {file: key}}"));
  const SecretRef key{.source = SecretRef::Source::file, .name = root / "key"};
  EXPECT_EQ(config.providers.at("openai").headers,
            (NamedValues{{"api-key", key}, {"x-title", "My app"}}));
  EXPECT_TRUE(config.secret_files.contains(root / "key"));
}

TEST_F(Providers, RefusesHeadersThatWouldBreakARequest) {
  expect_problems({
      {with("headers: {'a: b': c}"), "is not a header's name"},
      {with("headers: {Content-Length: 1}"), "the gateway sets itself"},
      {with(R"(headers: {a: "b\r\nhost: c"})"), "holds a control character"},
      {with("headers: {a: b, A: c}"), "headers.A is set twice"},
      {with("headers: {a: ''}"), "headers.a is empty"},
      {with("headers: {a: null}"), "headers.a is missing"},
  });
}

}  // namespace
}  // namespace troupe
