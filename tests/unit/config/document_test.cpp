#include <sys/stat.h>

#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using namespace std::string_literals;
using Document = ScratchProject;

TEST_F(Document, WindowsFilesReadLikeCleanOnes) {
  const std::string clean =
      "defaults:\n  task: |\n    Größe prüfen 🎭\n\n    日本語\n  env:\n    A: >-\n      a\n      "
      "b\n";
  std::string windows = "\ufeff";
  for (const char c : clean) {
    windows += c == '\n' ? "\r\n" : std::string(1, c);
  }
  EXPECT_EQ(load(clean).defaults.task, "Größe prüfen 🎭\n\n日本語\n");
  EXPECT_EQ(load(windows).defaults, load(clean).defaults);
}

TEST_F(Document, NothingButCommentsIsAllDefaults) {
  for (const auto* text : {"", "\n", "# note", "\ufeff# note\r\n", "---\n", "{}", "triggers:\n"}) {
    EXPECT_EQ(load(text).concurrency, 4) << text;
  }
}

TEST_F(Document, JsonKeepsSurrogatePairsUnderAnyName) {
  for (const auto* name : {"troupe.json", "troupe.yaml"}) {
    const auto config = load_config(project(R"({"defaults": {"task": "\ud83c\udfad"}})", name));
    EXPECT_EQ(value_of(config).defaults.task, "🎭");
  }
}

TEST_F(Document, JsonProblemsHaveLines) {
  expect_each(
      {
          {"{\n\"state\": \"s\",\n\"concurency\": 1\n}", ":3: concurency is an unknown key"},
          {"{\"defaults\": {\"loop\": [\n1\n]}}", ":2: defaults.loop[0] must be text"},
          {"{\n\"state\": \"s\",\n}", ":3: invalid JSON"},
          {"{\"state\": \"a\",\n\"state\": \"b\"}", R"(:2: the key "state" is repeated)"},
          {R"({"state": "a\u0000"})", ":1: a value holds a NUL"},
          {std::string(100'000, '['), "64 levels"},
      },
      [&](const auto& text) { return problems_of(load_config(project(text, "troupe.json"))); });
}

TEST_F(Document, OwnKeysWinOverMergedOnesAndEarlierMergesOverLater) {
  const auto config = load(R"(
providers:
  a: &a {api: openai-chat, url: "http://a"}
  b: &b {api: anthropic-messages, url: "http://b", key: {env: B}}
  c: {url: "http://c", <<: [*a, *b]}
)");
  const auto& merged = config.providers.at("c");
  EXPECT_EQ(merged.url, "http://c");
  EXPECT_EQ(merged.api, ModelApi::openai_chat);
  EXPECT_EQ(merged.key, SecretRef{.name = "B"});
}

TEST_F(Document, MalformedTextIsRefusedWithItsLine) {
  expect_problems({
      {"state: a\nstate: b\n", R"(:2: the key "state" is repeated; it is also on line 1)"},
      {"state: a\n---\nstate: b\n", ":2: a second YAML document"},
      {"state: a\ndefaults: {task: caf\xe9}\n", ":2: the text is not valid UTF-8"},
      {"state: \xed\xa0\x80\n", ":1: the text is not valid UTF-8"},
      {"\nstate: a\0b\n"s, ":2: the text holds a NUL"},
      {R"(state: "a\0b")", ":1: a value holds a NUL"},
      {"state: a\x04\nsandbox: none\n", ":1: invalid YAML: the line holds a control character"},
      {"defaults:\n  task: \"open\nsandbox: none\n", ":2: invalid YAML: a quotation mark"},
      {"defaults:\n  task: !urgent fix\n", R"(:2: the tag "!urgent")"},
      {"defaults: {<<: text}", "<< merges only mappings"},
      {"[a]: b", "a key must be text"},
      {"- a", "the top level must be a mapping"},
      {"state: a\ntriggers: [\n", ":2: invalid YAML"},
  });
}

TEST_F(Document, CommonTrapsGetAHint) {
  expect_problems({
      {"on:\n  pattern: */5 * * * *\n", "quote text that starts with *"},
      {"on:\n  pattern: * * * * *\n", "quote text that starts with *"},
      {"on: {pattern: 0 3 * * *, id: @daily}\n", "quote text that starts with @"},
      {"defaults:\n\ttask: a\n", "indent with spaces"},
      {"defaults:\n  task: {run_id}\n", R"(put it in quotes: "{run_id}")"},
      {"defaults:\n  task: {run_id}/log\n", "quote text that holds a placeholder"},
      {"defaults:\n  task: fix: this\n", R"(quote text that holds ": ")"},
      {R"(state: "C:\work")", "use single quotes"},
  });
}

TEST_F(Document, ANoBreakSpaceThatYamlNeedsAsABlankIsNamedWithItsLine) {
  const std::string cause = ": invalid YAML: a no-break space";
  expect_problems({
      {"concurrency:\u00a02\n", ":1" + cause},
      {"state:\u00a0a\n\nsandbox: none\n", ":1" + cause},
      {"defaults:\n  task:\u00a0a\n  # note\n  driver: pi\n", ":2" + cause},
      {"defaults:\n  task: a\n  driver:\u00a0pi\n", ":3" + cause},
      {"defaults: {driver:\u00a0pi}", ":1" + cause},
      {"defaults:\n\u00a0\u00a0driver: pi\n", ":2" + cause},
      {"exec:\n  deny:\n    -\u00a0rm\n", ":3" + cause},
      {"exec: {deny: [[rm,\u00a0-rf]]}", ":1" + cause},
  });
}

TEST_F(Document, ANoBreakSpaceShowsInAProblem) {
  expect_problems({
      {"concurrency: 2\u00a0", R"(not "2<no-break space>")"},
      {"sandbox\u00a0: none", "sandbox<no-break space> is an unknown key"},
      {"defaults: {command: review\u00a0now}", R"("review<no-break space>now")"},
  });
}

TEST_F(Document, ANoBreakSpaceIsABlankInNamesAndPrefixesButStaysInText) {
  const auto config = load(
      "exec: {deny: [rm\u00a0-rf]}\n"
      "defaults:\n"
      "  allowChanges: [a\u00a0b\u00a0, 'c\u00a0d']\n"
      "  task: Far:\u00a0just 5\u00a0km\n"
      "  env: {A: 'a:\u00a0b'}\n");
  EXPECT_EQ(config.exec.deny.at(0), (ExecPolicy::Prefix{"rm", "-rf"}));
  EXPECT_EQ(config.defaults.allow_changes, (std::vector<std::string>{"a b", "c\u00a0d"}));
  EXPECT_EQ(config.defaults.task, "Far:\u00a0just 5\u00a0km");
  EXPECT_EQ(std::get<std::string>(config.defaults.env.at("A")), "a:\u00a0b");
}

TEST_F(Document, AWholeNumberMayEndInOneZeroAfterThePoint) {
  EXPECT_EQ(load(R"({"concurrency": 2.0})").concurrency, 2);
  expect_problems({{"concurrency: 2.000", "whole number"}, {"concurrency: 2.5", "whole number"}});
}

TEST_F(Document, LimitsHoldAfterAliasesAreExpanded) {
  std::string wide = "- &n0 [x]\n";
  std::string deep = wide;
  for (int i = 1; i < 70; ++i) {
    const auto start = "- &n" + std::to_string(i) + " [";
    const auto alias = "*n" + std::to_string(i - 1);
    wide.append(start).append(alias).append(", ").append(alias).append("]\n");
    deep.append(start).append(alias).append("]\n");
  }
  expect_problems({
      {wide, "limit of 4 MiB"},
      {deep, "limit of 64 levels"},
      {"defaults: &self {env: *self}", "an alias refers to the value that it is part of"},
      {std::string(100'000, '['), "limit of 64 levels"},
      {std::string(65, '[') + std::string(65, ']'), "limit of 64 levels"},
      {std::string(64, '[') + std::string(64, ']'), "must be a mapping"},
      {std::string((4 << 20) + 1, '#'), "limit of 4 MiB"},
  });
}

TEST_F(Document, OnlyARegularFileIsRead) {
  ASSERT_EQ(mkfifo((root / "fifo").c_str(), 0600), 0);
  for (const auto& file : {root / "fifo", root, std::filesystem::path("/dev/zero")}) {
    expect_part(problems_of(load_config({.root = root, .file = file})), "not a regular file");
  }
}

TEST_F(Document, AFloodOfProblemsIsCutShort) {
  std::string text;
  for (int i = 0; i < 5000; ++i) {
    text += "key" + std::to_string(i) + ": 1\n";
  }
  const auto found = load_config(project(text)).error();
  EXPECT_EQ(found.size(), 201);
  EXPECT_EQ(found.back().message, "there are more problems than these");
}

}  // namespace
}  // namespace troupe
