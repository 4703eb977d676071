#include "tests/integration/repositories/forge_fixture.hpp"

#include <sys/wait.h>

#include "drivers/posix/capture.hpp"
#include "drivers/posix/files.hpp"

namespace troupe::repositories {
namespace {

const std::string helpers = R"sh(
  save() { git add -A; git commit -q --allow-empty -m "$1"; }
  put() { mkdir -p "$(dirname "./$1")"; echo "$2" >"./$1"; }
)sh";

}  // namespace

TestForge::TestForge() {
  auto name = testing::TempDir() + "troupe-XXXXXX";
  root = fs::canonical(::mkdtemp(name.data()));
  in(root,
     "git init -q --bare -b main repo.git; git init -q -b main people; cd people;"
     "git remote add origin ../repo.git; put a a; save first; git push -q origin main");
  const std::string authorization = "Bearer t0ken-of-the-forge";
  auto input = make_pipe().value();
  auto output = make_pipe().value();
  server_ = start_independent(
                {{"/usr/bin/env", "python3", GIT_SERVER, authorization}, own_environment(), root},
                {input.reader.get(), output.writer.get(), STDERR_FILENO})
                .value();
  lifeline_ = std::move(input.writer);
  output.writer.close();
  const auto port = std::stoi(read_up_to(output.reader.get(), 16));
  mirror = {in(root, "command -v git"),
            root / "state/mirrors/repo",
            {"http://127.0.0.1:" + std::to_string(port) + "/repo.git", authorization}};
  order = {.folder = root / "state/checkouts/run/work", .local_branch = "work"};
  proposal = {.git = mirror.git,
              .folder = order.folder,
              .layer = root / "baseline",
              .in_place = true,
              .message = "The rest\n"};
}

TestForge::~TestForge() {
  lifeline_.close();
  ::waitpid(server_, nullptr, 0);
  EXPECT_TRUE(remove_tree(root));
}

std::string TestForge::in(const fs::path& folder, const std::string& script) const {
  const Program program{{"/bin/sh", "-ec", helpers + script},
                        {"PATH=/usr/bin:/bin", "GIT_AUTHOR_NAME=A", "GIT_COMMITTER_NAME=A",
                         "EMAIL=a@example.com", "ROOT=" + root.string()},
                        folder};
  const auto ran = capture(program, std::chrono::minutes(2)).value();
  if (ran.exit_code != 0) {
    throw std::runtime_error(script + "\nfailed: " + ran.errors + ran.output);
  }
  return ran.output.substr(0, ran.output.find_last_not_of('\n') + 1);
}

void TestForge::change_main(const std::string& script) const {
  by_people("git checkout -q main\n" + script + "\nsave change; git push -q origin main");
}

void TestForge::open_pull(const std::string& script) {
  const auto commit = by_people("git checkout -q --detach main\n" + script +
                                "\nsave pull; git push -qf origin HEAD:refs/pull/1/head;"
                                "git rev-parse HEAD");
  order.pull = {.branch = "main",
                .commit = commit,
                .fetch_ref = "refs/pull/1/head",
                .from_fork = true,
                .base_branch = "main"};
}

Checkout TestForge::start() {
  auto checkout = value_of(check_out(mirror, order));
  base = checkout.commit;
  EXPECT_TRUE(remove_tree(root / "baseline"));
  EXPECT_TRUE(note_baseline({.folder = order.folder,
                             .layer = root / "baseline",
                             .target = ChangeTarget::forge,
                             .git = mirror.git}));
  return checkout;
}

ForgeResult<Pushed> TestForge::push_to(const std::string& branch) const {
  return push(mirror, order.folder, proposed().commit.value(), branch);
}

}  // namespace troupe::repositories
