#include <array>

#include <fmt/core.h>

#include "config/triggers/kind.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using Texts = std::vector<std::string>;

std::string condition_of(const Trigger& trigger) {
  return std::get<EventRule>(trigger.on).filter->text();
}

class Rules : public ScratchProject {
 protected:
  static std::string with_rules(const std::string& rules) {
    return R"(timezone: Asia/Tokyo
defaults: {driver: pi, publish: comment}
forges:
  github: &forge {token: {env: TOKEN}, secret: {env: SECRET}}
  azure: *forge
triggers: )" +
           rules;
  }

  [[nodiscard]] Trigger rule(const std::string& text) const {
    return load(with_rules('[' + text + ']')).triggers.at(0);
  }

  [[nodiscard]] std::string cron_problems(const std::string& run) const {
    return problems(with_rules("[{on: {type: cron, id: a, pattern: '@daily'}, run: " + run + "}]"));
  }
};

TEST_F(Rules, ACronRuleNamesRepositoriesOnce) {
  const auto hosted = rule(R"({on: {type: cron, id: a, pattern: '@daily'}, run: {kind: github,
      command: c, repository: [acme/api, ACME/Api, "acme/web-*"], branch: dev, whileOpen: update,
      publish: none}})");
  const auto& [each, patterns] = hosted.repositories.value();
  EXPECT_EQ(patterns, (Texts{"acme/api", "acme/web-*"}));
  EXPECT_EQ(each, (HostedRepository{{"github"}, {}, "dev", Publish::none, WhileOpen::update}));
}

TEST_F(Rules, MistakesAboutEventsAndActionsAreNamed) {
  const std::string open = "{type: issue, action: [opened], authors: anyone}";
  const std::string hook = "{type: webhook, id: a, token: {env: T}";
  const std::vector<std::array<std::string, 3>> mistakes{
      {open, "publish: changes", "must be comment"},
      {open, "network: [example.com]", "network cannot be set beside `authors: anyone`"},
      {open, "env: {KEY: {env: KEY}}", "KEY cannot be set"},
      {open, "setup: auto", "setup cannot be set"},
      {open, "resume: true", "resume cannot be set"},
      {open, "status: review", "this rule is for issues"},
      {"{type: ci, authors: anyone}", "", "no stranger can fire"},
      {"{type: conflict, bots: [a]}", "", "whoever has pushed"},
      {"{type: ci, maxRounds: 0}", "", "from 1 to 10"},
      {"{type: ci}", "publish: none, actions: {issues: 1}", "allows no action"},
      {"{type: ci}", "context: [pulls]", "pullRequests"},
      {hook + ", key: id}", "repository: a/b", "must be a JSON pointer"},
      {hook + "}", "repository: 'a/*'", "with no glob"}};
  for (const auto& [on, keys, words] : mistakes) {
    expect_part(problems(with_rules(
                    fmt::format("[{{on: {}, run: {{kind: github, flow: a, {}}}}}]", on, keys))),
                words);
  }
}

TEST_F(Rules, MistakesAboutRepositoriesAreNamed) {
  const std::map<std::string, std::string> mistakes{
      {"repository: a/b", "kind is missing"},
      {"kind: github", "needs a `repository`"},
      {"branch: dev", "add `repository`"},
      {"kind: github, repository: a/b, folder: .", "beside repository"},
      {"kind: github, repository: a/b, publish: comment", "none"},
      {"kind: github, repository: a/b", "set it to changes or none"},
      {"kind: github, repository: []", "must list 1 to 1,000"},
      {"kind: github, repository: api", "write OWNER/NAME"},
      {"kind: github, repository: a/../b", "write OWNER/NAME"},
      {"kind: github, repository: 'git@host:a/b.git'", "and no address"},
      {"kind: github, repository: 'a/b, a/c'", "or a list of them"},
      {"kind: github, repository: 'ac*/b'", "owner must be written out"}};
  for (const auto& [keys, words] : mistakes) {
    expect_part(cron_problems("{command: c, " + keys + "}"), words);
  }
}

TEST_F(Rules, CronTakesTheConfigsZoneUnlessItNamesOne) {
  const auto plain = rule("{on: {type: cron, id: a, pattern: 0 3 * * *}, run: {command: c}}");
  EXPECT_EQ(plain.id, "a");
  EXPECT_FALSE(plain.forge);
  EXPECT_EQ(std::get<CronRule>(plain.on).pattern.text, "0 3 * * *");
  EXPECT_EQ(std::get<CronRule>(plain.on).zone.name(), "Asia/Tokyo");
  const auto own = rule(
      "{on: {type: cron, id: a, pattern: '@daily', timezone: UTC, catchUp: false},"
      " run: {command: c}}");
  EXPECT_EQ(std::get<CronRule>(own.on).zone.name(), "UTC");
  EXPECT_FALSE(std::get<CronRule>(own.on).catch_up);
}

TEST_F(Rules, ALabelRuleIsNamedAfterItsPlace) {
  const auto label = rule(
      "{on: {type: label, all: [a, b], none: [c], repos: ['org/*']},"
      " run: {kind: github, flow: fix, instructions: Use pnpm., resume: true}}");
  EXPECT_EQ(label.id, "label-0");
  EXPECT_EQ(condition_of(label), "all of a, b; none of c");
  EXPECT_EQ(label.forge->repos, Texts{"org/*"});
  EXPECT_EQ(label.forge->instructions, "Use pnpm.");
  EXPECT_TRUE(label.forge->resume);
  EXPECT_EQ(label.forge->publish, Publish::comment);
}

TEST_F(Rules, CommentsAndPullRequests) {
  const auto comment = rule(
      "{on: {type: comment, id: ask, phrase: '@bot'}, run: {kind: azure, flow: f, repository: r}}");
  EXPECT_EQ(comment.id, "ask");
  EXPECT_EQ(condition_of(comment), "@bot");
  EXPECT_EQ(comment.forge->repository, "r");
  const auto review = rule(
      "{on: {type: pull_request, action: [review_submitted], reviewState: [approved]},"
      " run: {kind: github, command: c}}");
  EXPECT_EQ(condition_of(review), "review_submitted; approved");
}

TEST_F(Rules, RefusesWrongEvents) {
  expect_each(
      {
          {"{type: corn}", R"(did you mean "cron"?)"},
          {"{}", "on.type is missing"},
          {"{type: cron, pattern: '@daily'}", "on.id is missing"},
          {"{type: cron, id: a/b}", "on.id must be 1 to 128"},
          {"{type: cron, pattern: 0 0 30 2 *}", "can never fire"},
          {"{type: cron, catchup: true}", R"(did you mean "catchUp"?)"},
          {"{type: label, none: [a]}", "at least one label in any or all"},
          {"{type: label, any: a}", "on.any must be a list"},
          {"{type: comment, phrase: ' '}", "on.phrase is empty"},
          {"{type: pull_request, action: []}", "on.action is empty"},
          {"{type: pull_request, action: [synchronized]}", R"(did you mean "synchronize"?)"},
          {"{type: pull_request, action: [opened], reviewState: [approved]}", "review_submitted"},
      },
      [&](const std::string& on) {
        return problems(with_rules("[{on: " + on + ", run: {kind: github, flow: f}}]"));
      });
}

TEST_F(Rules, RefusesWrongLocalRuns) {
  expect_each(
      {
          {"{task: t}", "neither flow nor command"},
          {"{flow: f, folder: .}", "a flow needs a task"},
          {"{flow: f, task: t}", "run.folder is missing"},
          {"{flow: f, task: t, folder: troupe.yaml}", "must be a folder that exists"},
          {"{command: c, instructions: i}", "instructions cannot be set beside command"},
          {"{command: c, publish: none}", "only to a run on a forge"},
          {"{command: c, replicas: 2}", "replicas is a pi-dispatch key"},
          {"{command: c, driver: pie}", R"(is unknown; did you mean "pi"?)"},
          {"{command: c, kind: github}", "needs a `repository`"},
          {"{command: c, kind: loca}", R"(did you mean "local"?)"},
      },
      [&](const auto& run) { return cron_problems(run); });
}

TEST_F(Rules, RefusesWrongForgeRuns) {
  expect_each(
      {
          {"{flow: f}", "run.kind is missing"},
          {"{kind: gitlab, flow: f}", "add forges.gitlab"},
          {"{kind: azure, flow: f}", "needs a repository"},
          {"{kind: github, flow: f, repository: r}", "does not apply to github"},
          {"{kind: github, flow: f, folder: .}", "its own checkout"},
          {"{kind: github, command: c, resume: true}", "resume cannot be set beside command"},
          {"{instructions: " + std::string(2001, 'x') + '}', "longer than 2,000 characters"},
      },
      [&](const std::string& run) {
        return problems(with_rules("[{on: {type: label, any: [a]}, run: " + run + "}]"));
      });
}

TEST_F(Rules, FlowBesideCommandIsAllThatIsSaidAboutTheFlow) {
  EXPECT_EQ(cron_problems("{flow: BAD NAME, command: c}"),
            root.string() +
                "/troupe.yaml:6: triggers[0].run.flow cannot be set beside command; keep either "
                "flow or command");
}

TEST_F(Rules, ADriverMustBeChosenButNeedNotTakeCommands) {
  const std::string start = "triggers: [{on: {type: cron, id: a, pattern: '@daily'}, run: ";
  expect_part(problems(start + "{command: c}}]"), "names no driver");
  EXPECT_EQ(problems(start + "{command: c, driver: manual}}]"), "");
}

TEST_F(Rules, AForgeGoesByItsNameWhichMayBeLeftOutIfThereIsOne) {
  const std::string work = "work: &forge {type: gitlab, token: {env: T}, secret: {env: S}}";
  const auto config = [](const std::string& forges, const std::string& defaults,
                         const std::string& run) {
    return "forges: {" + forges + "}\ndefaults: {driver: pi, " + defaults +
           "}\ntriggers: [{on: {type: pull_request, action: [open]}, run: {flow: f, " + run + "}}]";
  };
  const auto forge_in = [&](const std::string& text) {
    return load(text).triggers.at(0).forge.value().forge.text;
  };
  const auto two = work + ", home: *forge";
  EXPECT_EQ(forge_in(config(work, "", "")), "work");
  EXPECT_EQ(forge_in(config(two, "", "kind: home")), "home");
  EXPECT_EQ(forge_in(config(two, "kind: work", "")), "work");
  EXPECT_EQ(forge_in(config(two, "kind: work", "kind: home")), "home");
  expect_part(problems(config(two, "", "")), "run.kind is missing; use home or work");
  expect_part(problems(config(two, "", "kind: wrok")), R"(did you mean "work"?)");
  expect_part(problems(config(two, "kind: wrok", "kind: home")), R"(did you mean "work"?)");
  expect_part(problems(config(work, "", "kind: gitlab")), "so use work");
  expect_part(problems(config("", "", "")), "add one under `forges`");
}

TEST_F(Rules, OnlyAForgeWithASecretOpensTheListener) {
  EXPECT_FALSE(load("forges: {github: {token: {env: T}}}").listen);
  EXPECT_TRUE(load("forges: {github: {token: {env: T}, secret: {env: S}}}").listen);
}

TEST_F(Rules, IdsAreUniqueAcrossTypes) {
  expect_part(problems(with_rules(R"(
  - {on: {type: label, any: [a]}, run: {kind: github, flow: f}}
  - {on: {type: cron, id: label-0, pattern: '@daily'}, run: {command: c}})")),
              R"(:8: triggers[1].on.id is "label-0", a duplicate of the rule on line 7)");
}

TEST_F(Rules, ASeparateFileHasItsOwnLinesButTheProjectsRoot) {
  const std::string start = R"({"triggers": [
    {"on": {"type": "cron", "id": "a", "pattern": "@daily"},
     "run": {"command": "c", )";
  write("rules/all.json", start + R"("folder": "rules"}}]})");
  EXPECT_EQ(load(with_rules("rules/all.json")).triggers.at(0).run.folder, root / "rules");
  write("rules/all.json", start + R"("foldr": "rules"}}]})");
  expect_part(problems(with_rules("rules/all.json")), "rules/all.json:3: triggers[0].run.foldr");
  write("rules/all.json", "");
  expect_part(problems(with_rules("rules/all.json")), "rules/all.json:1: the top level is missing");
  expect_part(problems(with_rules("absent.json")), "troupe.yaml:6: triggers names the file");
}

}  // namespace
}  // namespace troupe
