#include <random>

#include "app/console/model/commands.hpp"
#include "tests/unit/app/console/driver.hpp"

namespace troupe::console {
namespace {

using namespace std::chrono_literals;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// A run with a higher number is newer.
RunRecord run(int number, RunState state = RunState::completed, const std::string& parent = "") {
  RunRecord record{
      .id = {'r' + std::to_string(number)},
      .lineage = {.parent = parent.empty() ? std::nullopt : std::optional(RunId{parent})},
      .state = state,
      .created_at = Instant(std::chrono::seconds(number)),
      .changes = {.state = ChangeState::none}};
  record.title = "整理 " + std::to_string(number);
  return record;
}

Inbox inbox() {
  return {{{.kind = InboxKind::question, .actions = {RunAction::answer}, .run = run(1)},
           {.kind = InboxKind::exec,
            .exec = ExecReceipt{.request = {.id = "e1", .argv = {"rm", "a b"}}}},
           {.kind = InboxKind::paused_rule, .trigger = "nightly", .repository = "acme/api"},
           {.actions = {RunAction::retry, RunAction::dismiss}, .run = run(2)}}};
}

OpenedRun opened(int number, std::optional<std::string> report = {}) {
  OpenedRun detail;
  detail.run = run(number);
  detail.report = std::move(report);
  return detail;
}

RunPage page(int newest, int oldest) {
  RunPage runs{.last = oldest == 1};
  for (int number = newest; number >= oldest; --number) {
    runs.runs.push_back(run(number));
  }
  return runs;
}

std::vector<Delivery> deliveries(int newest, int oldest) {
  std::vector<Delivery> list;
  for (int number = newest; number >= oldest; --number) {
    list.push_back({.id = 'd' + std::to_string(number),
                    .decision = DeliveryDecision::fired,
                    .run = RunId{"r1"},
                    .trials = {{"rule", true, "it matches"}}});
  }
  return list;
}

class ConsoleViews : public ConsoleTest {
 protected:
  [[nodiscard]] std::vector<std::string> listed() const {
    std::vector<std::string> rows;
    for (const auto& [key, branch] : state.items) {
      rows.push_back(branch + key);
    }
    return rows;
  }

  // Feeds random keys, lines and updates to a screen of random size.
  void monkey(const std::function<void()>& after_each) {
    std::mt19937 random(7);
    const auto below = [&](std::size_t limit) { return static_cast<int>(random() % limit); };
    constexpr std::wstring_view letters = L"123456jkgGfp?qxoldcrau>yyyy!/ 語";
    receive(NodeStatus{.node = {std::string(60, 'n')}});
    for (int step = 0; step < 4000; ++step) {
      size = {below(110) + 1, below(35) + 1};
      state.now += 1s;
      const int newest = below(40) + 1;
      switch (below(16)) {
        case 0: receive(LiveRuns{state.runs.state(), page(newest, 1)}); break;
        case 1:
          receive(ActorList{.actors = {{{"a"}}, {{"worker-r1-1", "worker-session", "a"}}}});
          break;
        case 2:
          receive(std::vector<TriggerSummary>(static_cast<std::size_t>(below(2)), {"rule"}));
          receive(deliveries(newest, below(40) + 1));
          break;
        case 3:
          receive(opened(newest, "a\nb"));
          receive(below(2) == 0 ? inbox() : Inbox{});
          receive(RunDiff{"r1", "@@\n+a"});
          receive(TermsAnswer{state.proposals, TaskTerms{}});
          break;
        case 4: receive(Ended{below(20), {"out\nput", "verdict"}}); break;
        case 5:
          receive(below(2) == 0 ? Update(NodeDown{std::string(200, 'x')}) : NodeStatus{});
          break;
        case 6:
          press(Code::erase_to_start);
          type(slash_commands()[random() % slash_commands().size()].usage() + '\n');
          break;
        case 7: press(Key{Code::paste, std::wstring(random() % 300, L'語')}); break;
        case 8:
        case 9:
        case 10: press(static_cast<Code>(below(static_cast<int>(Code::f6) - 1) + 2)); break;
        default: press(Key{Code::glyph, {letters[random() % letters.size()]}});
      }
      after_each();
    }
  }
};

TEST_F(ConsoleViews, FamiliesAreTreesAndThoseAtWorkComeFirst) {
  auto root = run(1);
  root.changes.state = ChangeState::pending;
  type("/runs\n");
  receive(LiveRuns{.newest = {{run(7), run(6, RunState::queued), run(5, RunState::running, "r1"),
                               run(4, RunState::completed, "r0"), run(3, RunState::failed, "r2"),
                               run(2, RunState::completed, "r1"), root},
                              true}});
  EXPECT_THAT(listed(), ElementsAre("r1", "├─ r2", "│  └─ r3", "└─ r5", "r6", "r7", "r4"));
}

TEST_F(ConsoleViews, TheSelectionAndAQuestionStayWithTheirRun) {
  type("/runs\n");
  receive(LiveRuns{.newest = page(5, 1)});
  press(Code::down);
  receive(LiveRuns{.newest = page(9, 1)});
  type("c");
  receive(LiveRuns{.newest = page(3, 1)});
  EXPECT_THAT(asked<Control>(), IsEmpty());
  type("y");
  EXPECT_EQ(asked<Control>().at(0).subject, "r4");
}

TEST_F(ConsoleViews, ASentenceTypedIntoAViewDoesNothing) {
  type("/runs\n");
  receive(LiveRuns{.newest = page(5, 1)});
  press(Code::tab);
  for (const auto* sentence : {"try every query", "copy the policy", "apply it today"}) {
    type(sentence);
    EXPECT_THAT(screen(), HasSubstr("Tab goes to the input line"));
    state.now += 2s;
  }
  EXPECT_EQ(effects.size(), asked<Remember>().size());
  type("ry");
  EXPECT_EQ(asked<Control>().size(), 1);
}

TEST_F(ConsoleViews, ATaskTypedRightAfterTheStartPausesNothing) {
  state = {};
  receive(NodeStatus{});
  type("pytest fails");
  EXPECT_THAT(asked<Control>(), IsEmpty());
  for (const auto* key : {"p", "y"}) {
    state.now += 2s;
    type(key);
  }
  EXPECT_EQ(asked<Control>().size(), 1);
}

TEST_F(ConsoleViews, ATaskTypedRightAfterTheStartDoesNotQuit) {
  state = {};
  type("query the cache");
  state.now += 2s;
  EXPECT_THAT(pass_time(state), IsEmpty());
  type("q");
  EXPECT_THAT(pass_time(state), IsEmpty());
  EXPECT_THAT(asked<Quit>(), IsEmpty());
  state.now += 1s;
  effects = pass_time(state);
  EXPECT_EQ(asked<Quit>().size(), 1);
}

TEST_F(ConsoleViews, OlderRunsAreAskedForNearTheEndAndKeptAsTheWindowMoves) {
  type("/runs\n");
  receive(LiveRuns{.newest = page(500, 301)});
  EXPECT_FALSE(watch(state).older);
  press(Code::end);
  const auto older = watch(state).older.value();
  EXPECT_EQ(older.before, "r301");
  receive(OlderRuns{older, page(300, 101)});
  receive(LiveRuns{.newest = page(550, 351)});
  EXPECT_EQ(state.items.size(), 450);
  receive(LiveRuns{.newest = page(2000, 1801)});  // With a gap, the list starts over.
  receive(OlderRuns{older, page(300, 101)});
  EXPECT_EQ(state.items.size(), 200);
}

TEST_F(ConsoleViews, AnOldRunIsFollowedUntilItEnds) {
  type("/runs\n");
  receive(LiveRuns{.newest = page(500, 301), .others = {run(1, RunState::running)}});
  EXPECT_THAT(watch(state).stragglers, ElementsAre("r1"));
  receive(LiveRuns{.newest = page(500, 301), .others = {run(1)}});
  EXPECT_THAT(watch(state).stragglers, IsEmpty());
  EXPECT_EQ(listed().back(), "r1");
}

TEST_F(ConsoleViews, TheNodePicksByStateAndByWords) {
  type("/runs Completed 12 Über\n");
  EXPECT_EQ(watch(state).focus, (Watch::Focus{Topic::runs, "completed", "12 Über"}));
  receive(LiveRuns{"completed", page(12, 1)});
  EXPECT_THAT(listed(), IsEmpty());
  receive(LiveRuns{"completed", page(2, 1), {}, "12 Über"});
  EXPECT_THAT(listed(), ElementsAre("r2", "r1"));
}

TEST_F(ConsoleViews, EachItemOfTheInboxHasItsActions) {
  press(Code::f6);
  receive(inbox());
  press(Code::tab);
  type("jay");
  EXPECT_THAT(screen(), ContainsRegex("Command *\n rm \"a b\""));
  press(Code::escape);
  type("xyjryjxy");
  std::vector<std::pair<Verb, std::string>> sent;
  for (const auto& control : asked<Control>()) {
    sent.emplace_back(control.verb, control.subject);
  }
  EXPECT_THAT(sent,
              ElementsAre(std::pair(Verb::approve, "e1"), std::pair(Verb::deny, "e1"),
                          std::pair(Verb::resume, "nightly"), std::pair(Verb::dismiss, "r2")));
  type("g>");
  EXPECT_EQ(state.input.text(), "/continue r1 ");
}

TEST_F(ConsoleViews, EachNodeHasItsOwnTreeOfActors) {
  const ActorSummary top{"top"};
  const ActorSummary store{"store", "store", "top"};
  receive(ActorList{.actors = {{top}, {store}, {top, 0, "birch"}, {store, 0, "birch"}}});
  EXPECT_THAT(listed(), ElementsAre("top", "└─ store", "top@birch", "└─ store@birch"));
}

TEST_F(ConsoleViews, TheSelectionGoesOnFromTheRulesIntoTheDeliveries) {
  type("/triggers\n");
  receive(std::vector<TriggerSummary>{{"one"}, {"two"}});
  receive(deliveries(50, 1));
  press(Code::down);
  EXPECT_THAT(screen(), ContainsRegex("›two [^\n]*\n\n DELIVERY [^\n]*\n d50 "));
  for (int number = 50; number > 0; --number) {
    press(Code::down);
    ASSERT_THAT(screen(), HasSubstr("›d" + std::to_string(number) + ' '));
  }
  EXPECT_THAT(screen(), Not(HasSubstr("RULE")));
  type("ry");
  EXPECT_THAT(asked<Control>(), IsEmpty());
}

TEST_F(ConsoleViews, AnExplanationStaysWhenNewerDeliveriesPushItOut) {
  type("/triggers\n");
  receive(deliveries(1, 1));
  press(Code::enter);
  receive(deliveries(9, 5));
  EXPECT_THAT(screen(), ContainsRegex("delivery d1 .*✓ rule  it matches"));
  press(Code::escape);
  receive(deliveries(9, 5));
  EXPECT_EQ(state.items.size(), 5);
}

TEST_F(ConsoleViews, TheRateLeavesOutTheConsolesOwnLooks) {
  receive(ActorList{Instant(0s), {{{.name = "store", .handled = 100}}}});
  receive(ActorList{Instant(2s), {{{.name = "store", .handled = 121}}}});
  EXPECT_EQ(state.actor("store")->rate, 10);
  receive(ActorList{Instant(3s), {{{.name = "store", .handled = 1, .restarts = 1}}}});
  EXPECT_EQ(state.actor("store")->rate, 0);
}

TEST_F(ConsoleViews, TheHeaderKeepsItsFiguresAt80Columns) {
  receive(NodeStatus{.node = {"a-long-name-for-a-node"},
                     .census = {.paused = true,
                                .runs = {{RunState::running, 200},
                                         {RunState::queued, 12'000},
                                         {RunState::held, 3}},
                                .today = {.starts = 3, .usd = 1.5}},
                     .daily_budget = {.starts = 25, .usd = 20}});
  EXPECT_THAT(screen(), ContainsRegex("PAUSED +200 running  12,000 queued  3 held +"
                                      "\\$1.50/\\$20.00  3/25 starts"));
}

TEST_F(ConsoleViews, ARunShowsTheHostsThatItWasRefusedWithTheAdvice) {
  auto detail = opened(1);
  detail.run.attempts = {{.number = 1, .refused_hosts = {{"b.test"}}}};
  detail.run.network = Network{.any_public = true};
  type("/runs\n");
  receive(LiveRuns{.newest = page(1, 1)});
  press(Code::enter);
  receive(detail);
  EXPECT_THAT(screen(),
              ContainsRegex(R"(blocked +b.test.*to allow +network: \[public, "b.test"\])"));
}

TEST_F(ConsoleViews, ActivityFollowsItsEndUntilTheUserScrolls) {
  auto detail = opened(1);
  const auto grow_to = [&](std::size_t count) {
    while (detail.activity.size() < count) {
      detail.activity.push_back({.text = "line " + std::to_string(detail.activity.size() + 1)});
    }
    receive(detail);
  };
  type("/logs r1\n");
  grow_to(50);
  grow_to(60);
  EXPECT_THAT(screen(), HasSubstr("line 60"));
  press(Code::page_up);
  grow_to(70);
  EXPECT_THAT(screen(), Not(HasSubstr("line 70")));
  press(Code::end);
  grow_to(80);
  EXPECT_THAT(screen(), HasSubstr("line 80"));
}

TEST_F(ConsoleViews, WhateverHappensTheScreenFitsAndHoldsItsCursor) {
  monkey([&] {
    const auto shown = lay_out(state, size);
    ASSERT_EQ(std::ssize(shown.lines), size.rows);
    ASSERT_LE(std::ranges::max(shown.lines, {}, &Text::width).width(), size.columns);
    ASSERT_LT(shown.cursor.value_or(Cursor{}).column, size.columns);
    ASSERT_LT(shown.cursor.value_or(Cursor{}).row, std::max(size.rows - 1, 1));
  });
  EXPECT_THAT(asked<Begin>(), Not(IsEmpty()));
  EXPECT_THAT(asked<Control>(), Not(IsEmpty()));
}

TEST_F(ConsoleViews, WhateverHappensReadOnlyAsksForNoChange) {
  state.read_only = true;
  monkey([] {});
  EXPECT_EQ(effects.size(), asked<Quit>().size() + asked<ListPaths>().size());
}

}  // namespace
}  // namespace troupe::console
