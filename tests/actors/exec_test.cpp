#include "actors/exec/exec_rules.hpp"
#include "messages/actors/exec_broker.hpp"
#include "tests/actors/node_fixture.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

class Execs : public NodeFixture {
 protected:
  Execs() { start_node(); }

  Result<ExecTicket> ask_for(const std::string& id, const std::optional<ExecRuling>& ruling = {}) {
    return answer_to(node.store.get(), SubmitExec{{id, {"true"}}, "ann", ruling});
  }

  ExecTicket approve(const std::string& id) {
    return answer_to(node.store.get(), ResolveExec{id, {ExecDecision::allow_once, "bob"}}).value();
  }

  Result<ExecReceipt> receipt(const std::string& id) {
    return answer_to(node.store.get(), FindExec{id});
  }

  ExecState state_of(const std::string& id) { return receipt(id).value().outcome.state; }

  const ExecRuling allowed{ExecDecision::allow, "exec.policy"};
};

TEST_F(Execs, ARequestExpiresAfterTenMinutesWhateverHappensToTheBroker) {
  ASSERT_TRUE(ask_for("a"));
  advance(5min);
  kill("exec-broker");
  EXPECT_TRUE(ask_for("a").value().repeated);
  advance(5min - 1ms);
  EXPECT_EQ(state_of("a"), ExecState::waiting);
  advance(1ms);
  EXPECT_EQ(state_of("a"), ExecState::denied);
  EXPECT_EQ(receipt("a").value().ruling.value().decision, ExecDecision::expired);
  EXPECT_TRUE(approve("a").repeated);
  EXPECT_TRUE(runtime.execs.empty());
}

TEST_F(Execs, AnApprovalThatComesTooLateRunsNothingEvenBeforeTheTimerFires) {
  ASSERT_TRUE(ask_for("a"));
  set_clock("2027-01-01T00:10:00Z");
  EXPECT_EQ(approve("a").receipt.outcome.state, ExecState::denied);
  EXPECT_TRUE(runtime.execs.empty());
}

TEST_F(Execs, TheTimeoutCountsFromTheFirstApproval) {
  ASSERT_TRUE(ask_for("a"));
  advance(9min);
  const auto deadline = node.now() + 60s;
  EXPECT_EQ(approve("a").receipt.deadline, deadline);
  advance(30s);
  EXPECT_EQ(approve("a").receipt.deadline, deadline);
  EXPECT_EQ(ask_for("a", allowed).value().receipt.deadline, deadline);
  advance(1h);
  EXPECT_EQ(state_of("a"), ExecState::running) << "only its keeper may end it";
}

TEST_F(Execs, AWaiterGetsNothingWhileItRunsAndThenTheOutcome) {
  const auto key = ask_for("a", allowed).value().receipt.key;
  EXPECT_FALSE(answer_to(node.registry.find<ExecBrokerActor>(), AwaitExec{"a", 5s}).value());
  kill("store");
  kill("exec-broker");
  runtime.end_exec(key, {.exit_code = 3});
  const auto ended = answer_to(node.registry.find<ExecBrokerActor>(), AwaitExec{"a", 5s}).value();
  EXPECT_EQ(ended.value().outcome.exit_code, 3);
}

TEST_F(Execs, AnOldReceiptGoesWithItsFolderAndFreesItsId) {
  configure("retention: 1h");
  const auto key = ask_for("old", allowed).value().receipt.key;
  const auto open = ask_for("open", allowed).value().receipt.key;
  runtime.end_exec(key, {.exit_code = 0});
  advance(59min);
  EXPECT_EQ(state_of("old"), ExecState::completed);
  advance(8min);
  EXPECT_EQ(receipt("old").error().fault, Fault::not_found);
  EXPECT_FALSE(runtime.execs.contains(key));
  EXPECT_TRUE(runtime.execs.contains(open));
  EXPECT_NE(ask_for("old").value().receipt.key, key);
}

TEST_F(Execs, OnlySoManyAreOpenAtOnce) {
  for (int number = 0; number < max_open_execs; ++number) {
    ASSERT_TRUE(ask_for(std::to_string(number)));
  }
  EXPECT_EQ(ask_for("more").error().fault, Fault::conflict);
  EXPECT_TRUE(ask_for("0").value().repeated);
}

TEST(ExecRules, ARefusalInASandboxThatIsEndingCountsAsCancelled) {
  WorkerEnd end{.refusal = Refusal{Reason::launch_failed, "cannot start /bin/sh"}};
  EXPECT_EQ(conclude_exec({}, {.record = {.end = end}}).state, ExecState::denied);
  end.stopped = StopCause::cancel;
  EXPECT_EQ(conclude_exec({}, {.record = {.end = end}}).state, ExecState::cancelled);
}

TEST(ExecRules, DenyComesBeforeAllowAndAllowBeforeThePolicy) {
  const ExecPolicy policy{.deny = {{"git", "push"}}, .allow = {{"git"}, {"ls", "-l"}}};
  const auto decider = [&](const std::vector<std::string>& argv) {
    return rule_on(argv, policy).value_or(ExecRuling{.by = "a person"}).by;
  };
  EXPECT_EQ(decider({"git", "push", "-f"}), "exec.deny");
  EXPECT_EQ(decider({"/usr/bin/git", "push"}), "exec.deny");
  EXPECT_EQ(decider({"git", "pushy"}), "exec.allow");
  EXPECT_EQ(decider({"./git", "log"}), "a person");
  EXPECT_EQ(decider({"ls"}), "a person");
}

}  // namespace
}  // namespace troupe
