#pragma once

#include "drivers/posix/fd.hpp"
#include "drivers/repositories/repositories.hpp"
#include "tests/integration/workspace/layer_fixture.hpp"

namespace troupe::repositories {

namespace fs = std::filesystem;

using enum ForgeError::Kind;

template <class T>
T value_of(ForgeResult<T> answer) {
  if (!answer) {
    throw std::runtime_error(answer.error().message);
  }
  return std::move(*answer);
}

MATCHER_P2(fails_as, kind, words, "") {
  *result_listener << (arg ? "it succeeded" : arg.error().message);
  return !arg && arg.error().kind == kind && arg.error().message.find(words) != std::string::npos;
}

// This is a git server on loopback that demands a token, with one repository whose `main` has the
// file `a`.
class TestForge {
 public:
  TestForge();
  TestForge(const TestForge&) = delete;
  TestForge& operator=(const TestForge&) = delete;
  ~TestForge();

  // These return what the script printed, less the last line break, and throw if it fails. A script
  // can `save MESSAGE` to commit all, and `put PATH TEXT` to write a file.
  std::string in(const fs::path& folder, const std::string& script) const;
  std::string on_server(const std::string& script) const { return in(root / "repo.git", script); }
  std::string by_people(const std::string& script) const { return in(root / "people", script); }
  std::string in_checkout(const std::string& script) const { return in(order.folder, script); }

  void change_main(const std::string& script) const;
  // Makes the order one for a new pull request from a fork, with the script's changes to `main`.
  void open_pull(const std::string& script);
  // See git_server.py.
  void set_fault(const std::string& fault) const { in(root, "echo " + fault + " >fault"); }

  Checkout start();
  Proposal proposed() const { return value_of(propose(proposal)); }
  ForgeResult<Pushed> push_to(const std::string& branch) const;

  fs::path root;
  Mirror mirror;
  CheckoutRequest order;
  ProposalRequest proposal;
  std::string base;  // This is the latest checkout's commit.

 private:
  Fd lifeline_;
  pid_t server_ = 0;
};

class Repositories : public testing::Test, protected TestForge {};

}  // namespace troupe::repositories
