#include <gmock/gmock.h>

#include "drivers/forges/forgejo/events.hpp"
#include "drivers/forges/forgejo/label_history.hpp"
#include "drivers/forges/github/dialect.hpp"
#include "tests/integration/forges/github_payloads.hpp"

namespace troupe::forges::forgejo {
namespace {

using namespace std::chrono_literals;
using github::issue_payload;
using github::pull_payload;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

TEST(Forgejo, SaysThatAFormWillNotDo) {
  const auto envelope = open({{"content-type", "application/x-www-form-urlencoded"}}, "", "s", {});
  ASSERT_FALSE(envelope);
  EXPECT_EQ(envelope.error().status, 401);
  EXPECT_THAT(envelope.error().message, HasSubstr("application/json"));
}

TEST(Forgejo, APayloadTellsEarlierLabelsOnlyOfANewIssue) {
  const auto updated = read("issues", issue_payload("label_updated", {"a"}).dump()).value();
  const auto opened = read("issues", issue_payload("opened", {"a"}).dump()).value();
  EXPECT_EQ(updated.labels_before, std::nullopt);
  EXPECT_THAT(opened.labels_before, Optional(IsEmpty()));
  EXPECT_EQ(opened.action, updated.action);
  EXPECT_EQ(opened.identity, updated.identity);
}

TEST(Forgejo, ClearingLeavesNoLabelsWhateverThePayloadLists) {
  EXPECT_THAT(read("issues", issue_payload("label_cleared", {"a"}).dump())->labels, IsEmpty());
}

TEST(Forgejo, HasItsOwnWordsForPullRequestsAndBots) {
  auto payload = pull_payload("synchronized");
  payload["sender"]["id"] = -2;
  payload["pull_request"]["head"]["ref"] = "refs/pull/7/head";
  const auto event = read("pull_request", payload.dump()).value();
  EXPECT_EQ(event.change, SubjectChange::pushed);
  EXPECT_TRUE(event.actor->is_bot);
  EXPECT_TRUE(event.head->from_fork);
  EXPECT_FALSE(read("pull_request", pull_payload("synchronize").dump()));
}

class ForgejoLabels : public testing::Test {
 protected:
  void change(const std::string& label, bool added, Duration time, const std::string& by = "1") {
    history_.push_back({std::ssize(history_) + 1, label, added, by, Instant(time)});
  }

  ForgeEvent deliver(const std::vector<std::string>& labels, Duration time) {
    ForgeEvent event{.actor = Person{.id = "1"},
                     .labels = labels,
                     .identity = github::label_identity(Instant(time), labels)};
    acts_.place(event, history_);
    return event;
  }

 private:
  std::vector<LabelChange> history_;
  LabelActs acts_;
};

TEST_F(ForgejoLabels, LaterChangesDoNotCount) {
  change("a", true, 10s);
  change("b", true, 20s);
  change("a", false, 30s);
  change("a", true, 40s);
  change("c", true, 40s, "2");
  EXPECT_THAT(deliver({"a", "b"}, 20s).labels_before, Optional(ElementsAre("a")));
  EXPECT_THAT(deliver({"a", "b"}, 40s).labels_before, Optional(ElementsAre("b")));
  EXPECT_NE(deliver({"a", "b"}, 20s).identity, deliver({"a", "b"}, 40s).identity);
}

TEST_F(ForgejoLabels, AnothersLabelIsNeverTheSenders) {
  change("a", true, 10s, "2");
  change("b", true, 10s);
  EXPECT_THAT(deliver({"a", "b"}, 10s).labels_before, Optional(ElementsAre("a")));
}

TEST_F(ForgejoLabels, ChangesWithOneDeliveryAreOneAct) {
  change("a", true, 10s);
  change("b", true, 11s);
  const auto both = deliver({"a", "b"}, 11s);
  EXPECT_THAT(both.labels_before, Optional(IsEmpty()));
  EXPECT_EQ(deliver({"a"}, 10s).identity, both.identity);  // A late delivery keeps its identity.
}

TEST_F(ForgejoLabels, ChangesWithADeliveryEachAreNot) {
  change("a", true, 10s);
  change("b", true, 10s);
  const auto first = deliver({"a"}, 10s);
  const auto second = deliver({"a", "b"}, 10s);
  EXPECT_THAT(second.labels_before, Optional(ElementsAre("a")));
  EXPECT_NE(first.identity, second.identity);
}

TEST_F(ForgejoLabels, RemovingAndAddingWithinASecondIsAChange) {
  change("a", true, 10s);
  change("a", false, 20s);
  change("a", true, 20s);
  EXPECT_THAT(deliver({"a"}, 20s).labels_before, Optional(IsEmpty()));
}

TEST_F(ForgejoLabels, AReplacementThatComesWithoutLabelsGetsThem) {
  change("a", true, 10s);
  change("b", true, 20s);
  change("a", false, 20s);
  const auto event = deliver({}, 20s);
  EXPECT_THAT(event.labels, ElementsAre("b"));
  EXPECT_THAT(event.labels_before, Optional(ElementsAre("a")));
}

TEST_F(ForgejoLabels, AddingWhatIsThereChangesNothingAndTheRestIsUnknown) {
  change("a", true, 10s, "2");
  EXPECT_THAT(deliver({"a"}, 10s).labels_before, Optional(ElementsAre("a")));
  EXPECT_EQ(deliver({"a", "b"}, 50s).labels_before, std::nullopt);
}

}  // namespace
}  // namespace troupe::forges::forgejo
