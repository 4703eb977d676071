#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using TopLevel = ScratchProject;

TEST_F(TopLevel, WorksWithoutAFile) {
  const auto config = value_of(load_config({.root = root}));
  EXPECT_EQ(config.sandbox, Sandbox::bubblewrap);
  EXPECT_EQ(config.defaults, RunSpec{});
  EXPECT_EQ(config.providers.at("anthropic").key, SecretRef{.name = "ANTHROPIC_API_KEY"});
  EXPECT_TRUE(config.drivers.resolve("pi"));
}

TEST_F(TopLevel, ReadsItsSettings) {
  const auto config = load(
      "{state: ./a/../st/, concurrency: 9, sandbox: none, retention: 2h, timezone: Asia/Tokyo}");
  EXPECT_EQ(config.state, root / "st");
  EXPECT_EQ(config.concurrency, 9);
  EXPECT_EQ(config.retention, 2h);
  EXPECT_EQ(config.timezone.name(), "Asia/Tokyo");
  EXPECT_TRUE(notices(config).empty());
}

TEST_F(TopLevel, ReportsEveryProblemInTheOrderOfTheFile) {
  const auto file = (root / "troupe.yaml").string();
  EXPECT_EQ(problems("concurency: 2\nsandbox: non\nretention: 30\n"),
            file + R"(:1: concurency is an unknown key; did you mean "concurrency"?)" + '\n' +
                file + R"(:2: sandbox cannot be "non"; did you mean "none"?)" + '\n' + file +
                R"(:3: retention must be a duration such as 500ms, 90s, 30m, 2h or 30d, not "30")");
}

TEST_F(TopLevel, RefusesWrongValues) {
  expect_problems({
      {"concurrency: 0", "a whole number from 1 to 10000"},
      {"concurrency: '4'", R"(without quotes, not "4")"},
      {"retention: 0s", "must be from 1ms to 36500d"},
      {"retention: 9999999999999999d", "must be from 1ms to 36500d"},
      {"retention: 1.5h", "must be a duration"},
      {"timezone: Mars/Olympus", "unknown time zone"},
      {"timezone: /etc/localtime", "unknown time zone"},
      {"state: ~someone/state", "cannot be expanded"},
      {"listen: 8740", "a host and a port"},
      {"listen: 127.0.0.1:0", "a port from 1"},
      {"listen: ::1:8740", "[::1]:8740"},
      {"listen: example.org:8740", "an IP address"},
      {"logFormat: jsno", "json"},
      {"notify: {on: [failed]}", "notify.url is missing"},
      {"notify: {url: 'https://example.org/x'}", "where the secret is"},
      {"notify: {url: {env: U}, on: [running]}", "notify.on[0]"},
      {"notify: {url: {env: U}, on: []}", "nothing would be sent"},
      {"forges: {gitea: {}}", R"(use "forgejo", also for Gitea)"},
      {"budgets: {daily: {start: 1}}", R"(did you mean "starts"?)"},
      {"loop: {rules: [{on: [a], run: review}]}", "loop.rules[0].run must be a list"},
      {"cluster: {tls: {crt: a}}", R"(did you mean "cert"?)"},
  });
}

TEST_F(TopLevel, TheDefaultStateFollowsTheRealRoot) {
  const ScopedVariable state_home("XDG_STATE_HOME", "/xdg");
  fs::create_directories(root / "a/my project");
  fs::create_directories(root / "b/my project");
  fs::create_directory_symlink(root / "a/my project", root / "link");
  const auto state = [&](const char* name) { return value_of(find_state({.root = root / name})); };
  expect_part(state("a/my project"), "/xdg/troupe/my-project-");
  EXPECT_EQ(state("a/my project"), state("link"));
  EXPECT_NE(state("a/my project"), state("b/my project"));
}

TEST_F(TopLevel, TheDefaultStateNeverMoves) {
  const ScopedVariable state_home("XDG_STATE_HOME", "");
  const ScopedVariable home("HOME", "/home/me");
  EXPECT_EQ(value_of(find_state({.root = "/"})),
            "/home/me/.local/state/troupe/project-af63a24c860189fe");
  EXPECT_EQ(load("state: ~/state").state, "/home/me/state");
}

TEST_F(TopLevel, TheStateIsFoundInABrokenConfig) {
  EXPECT_EQ(value_of(find_state(project("nonsense: 1\nnonsense: 2\nstate: st"))), root / "st");
  EXPECT_EQ(value_of(find_state(project("triggers: [\nstate: st # here\n"))), root / "st");
  EXPECT_EQ(value_of(find_state(project("triggers: ["))), value_of(find_state({.root = root})));
  expect_part(problems_of(find_state(project("{state: st, triggers: ["))), "invalid YAML");
}

TEST_F(TopLevel, IsFoundByFlagThenVariableThenFolder) {
  const ScopedVariable unset("TROUPE_CONFIG", "");
  const auto before = fs::current_path();
  fs::current_path(root);
  EXPECT_EQ(value_of(find_project({})).file, std::nullopt);
  for (const auto* name : {"troupe.json", "troupe.yml", "troupe.yaml"}) {
    write(name, "");
    EXPECT_EQ(value_of(find_project({})).file, root / name);
  }
  write("other/named.yaml", "");
  const ScopedVariable variable("TROUPE_CONFIG", "other/named.yaml");
  EXPECT_EQ(value_of(find_project({})).root, root / "other");
  EXPECT_EQ(value_of(find_project("troupe.yml")).file, root / "troupe.yml");
  expect_part(problems_of(find_project("absent.yaml")), "absent.yaml: the config file does not");
  fs::current_path(before);
}

TEST_F(TopLevel, ProvidersAddToTheBuiltInOnes) {
  const auto config = load(R"(
providers:
  openai: {url: "https://proxy.example/v1/"}
  local:
    api: openai-chat
    url: http://127.0.0.1:8099/v1
    key: {file: keys/local}
    models: {m1: {input: 3, output: 15, cacheRead: 0.3}, unpriced: {}}
)");
  const auto& openai = config.providers.at("openai");
  EXPECT_TRUE(openai.builtin);
  EXPECT_EQ(openai.url, "https://proxy.example/v1");
  EXPECT_EQ(openai.key, SecretRef{.name = "OPENAI_API_KEY"});
  const auto& local = config.providers.at("local");
  EXPECT_EQ(local.key->name, root / "keys/local");
  EXPECT_EQ(local.models.size(), 1);
  EXPECT_EQ(local.models.at("m1").price.value().cache_read, 0.3);
  EXPECT_EQ(local.models.at("m1").price.value().cache_write, 3);
}

TEST_F(TopLevel, RefusesIncompleteProvidersAndForges) {
  expect_problems({
      {"providers: {p: {api: openai-chat}}", "providers.p.url is missing"},
      {"providers: {p: {url: localhost}}", "starts with http://"},
      {"providers: {openai: {models: {m: {input: 1}}}}", "output is missing"},
      {"providers: {openai: {models: {m: {input: nan}}}}", "a number of US dollars"},
      {"forges: {github: {token: {env: T}}}\ndefaults: {driver: manual}\n"
       "triggers: [{on: {type: label, any: [a]}, run: {flow: f}}]",
       "forges.github.secret is missing"},
      {"forges: {githb: {token: {env: T}}}", R"(did you mean "github"?)"},
      {"forges: {GitHub: {token: {env: T}}}", R"(did you mean "github"?)"},
      {"forges: {work: {token: {env: T}}}", "forges.work has no `type`"},
      {"forges: {work: {type: gitlb}}", R"(did you mean "gitlab"?)"},
      {"forges: {local: {type: gitlab}}", "forges.local cannot have that name"},
      {"forges: {../a: {type: gitlab}}", "needs a name of 1 to 64"},
      {"forges: {'a:b': {type: gitlab}}", "needs a name of 1 to 64"},
      {"forges: {forgejo: {token: {env: T}, secret: {env: S}}}", "forges.forgejo.url is missing"},
      {"forges: {github: {token: {env: T}, app: {id: 1}}}", "cannot be set beside app"},
      {"forges: {gitlab: {app: {id: 1}}}", "forges.gitlab.app is an unknown key"},
  });
}

TEST_F(TopLevel, RefusesAnAuthorThatGitCannotStore) {
  const auto forge = [](const std::string& keys) {
    return "forges: {gitlab: {token: {env: T}, secret: {env: S}, " + keys + "}}";
  };
  expect_problems({
      {forge("author: {name: A}"), "forges.gitlab.author.email is missing"},
      {forge("author: {email: a@b}"), "forges.gitlab.author.name is missing"},
      {forge(R"(author: {name: "A\nB", email: a@b})"), "name must be one line without < or >"},
      {forge("author: {name: A, email: <a@b>}"), "email must be one line without < or >"},
      {forge("author: {name: ' . ', email: a@b}"), "name must have more than spaces"},
      {forge("author: {name: A, email: nobody}"), "email must be an email address"},
      {forge("author: A <a@b>"), "forges.gitlab.author must be"},
      {forge("repos: [api]"), "write OWNER/NAME"},
      {forge("poll: 30s"), "forges.gitlab.poll needs `repos`"},
      {forge("repos: a/b, poll: true"), "poll must be `off`, or a duration"},
      {forge("repos: a/b, poll: 10ms"), "forges.gitlab.poll must be"},
      {forge("signoff: always"), "forges.gitlab.signoff must be"},
      {forge("signingKey: id_ed25519"), "signingKey must say where the secret is"},
  });
}

TEST_F(TopLevel, ASecretWrittenInPlaceIsNotRepeated) {
  for (const std::string key : {"sk-hunter2", "{env: sk-hunter2}", "{sk-hunter2}"}) {
    const auto said = problems("providers: {openai: {key: " + key + "}}");
    expect_part(said, "providers.openai.key");
    EXPECT_EQ(said.find("hunter2"), std::string::npos) << said;
  }
}

TEST_F(TopLevel, KnowsEveryPathThatItNamesExceptWorkspaces) {
  write("work/file", "");
  write("own.yaml",
        "{schema_version: 1, id: own, title: Own, kind: shell, command: {executable: ./own.sh}}");
  write(std::string(local_registry), "runtime_drivers: [{id: own, path: ../../../own.yaml}]");
  write("rules.yaml", R"(
triggers:
  - on: {type: cron, id: n, pattern: "@daily"}
    run: {command: go, folder: work, executable: bin/pi, extensions: [x.js], mounts: [data],
          env: {A: {file: env.key}, B: {env: B}}}
)");
  const auto config = load(R"(
defaults: {driver: pi, executable: pi, skillsDir: flows}
providers: {openai: {key: {file: openai.key}}}
forges: {github: {app: {id: 7, key: {file: app.key}}, secret: {file: hook.key}}}
triggers: rules.yaml
)");
  std::set<fs::path> expected;
  for (const auto* name : {"env.key", "openai.key", "app.key", "hook.key"}) {
    expected.insert(root / name);
  }
  EXPECT_EQ(config.secret_files, expected);
  for (const auto* name :
       {"troupe.yaml", "rules.yaml", "own.yaml", "own.sh", "bin/pi", "x.js", "data", "flows"}) {
    expected.insert(root / name);
  }
  expected.insert(root / local_registry);
  EXPECT_EQ(config.named_paths, expected);
}

TEST_F(TopLevel, AClusterNeedsOnlyItsDatabase) {
  EXPECT_FALSE(load("cluster: {}").cluster);
  const auto cluster =
      load("cluster: {database: {env: DB}, listen: '10.0.0.5:8741'}").cluster.value_or(Cluster{});
  EXPECT_EQ(cluster.advertise, "10.0.0.5");
  EXPECT_NE(cluster.name, "");
  expect_problems({{"cluster: {name: a}", "database"},
                   {"cluster: {database: {env: DB}, tls: {ca: a, cert: b}}", "tls.key"},
                   {"cluster: {database: {env: DB}, name: 'a b'}", "name"}});
}

TEST_F(TopLevel, NoJobSeesTheKeysBesideTheAuthority) {
  write("certs/ca.key", "");
  const auto config =
      load("cluster: {database: {file: url}, tls: {ca: certs/ca.pem, cert: a.pem, key: a.key}}");
  EXPECT_EQ(config.secret_files, std::set({root / "url", root / "a.key", root / "certs/ca.key"}));
}

TEST_F(TopLevel, TheRulesChecksumIgnoresFormAndWhatIsEachNodesOwn) {
  const auto sum = [&](const std::string& text) { return load(text).rules_checksum; };
  const auto plain = sum("budgets: {daily: {usd: 5, starts: 3}}");
  EXPECT_EQ(plain, sum("concurrency: 9 # own\nbudgets:\n  daily: {starts: 3, 'usd': 5}"));
  EXPECT_NE(plain, sum("budgets: {daily: {usd: 3, starts: 5}}"));
}

}  // namespace
}  // namespace troupe
