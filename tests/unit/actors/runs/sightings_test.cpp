#include "actors/runs/sightings.hpp"

#include <gmock/gmock.h>

namespace troupe {
namespace {

class Sightings : public testing::Test {
 protected:
  static Sighting polled(const char* value, int second) {
    return {"label fix", value, true, Instant(std::chrono::seconds(second))};
  }

  static Sighting delivered(const char* value, int second) {
    return {"label fix", value, false, Instant(std::chrono::seconds(second))};
  }

  static bool is_copy(const Sighting& deed, const std::vector<Sighting>& known) {
    return runs::copy_of(deed, known) != nullptr;
  }
};

TEST_F(Sightings, APolledLabelIsACopyOnlyOfAWebhookThatIsNoOlder) {
  EXPECT_TRUE(is_copy(polled("on", 100), {delivered("on", 160)}));
  EXPECT_FALSE(is_copy(polled("on", 100), {delivered("on", 90)}));
  EXPECT_FALSE(is_copy(polled("on", 100), {delivered("off", 100), polled("on", 100)}));
}

TEST_F(Sightings, ALateWebhookIsACopyUnlessTheLabelWasOffInBetween) {
  EXPECT_TRUE(is_copy(delivered("on", 160), {polled("on", 100)}));
  EXPECT_TRUE(is_copy(delivered("on", 100), {polled("on", 100), polled("off", 130)}));
  EXPECT_FALSE(is_copy(delivered("on", 160), {polled("on", 100), delivered("off", 130)}));
  EXPECT_FALSE(is_copy(delivered("on", 4000), {polled("on", 100)}));
}

TEST_F(Sightings, OfTwoLabelsOnlyTheOneThatNoWebhookBroughtIsNew) {
  ForgeEvent event{.labels = {"Fix", "urgent"}, .at = Instant(), .polled = Hindsight{}};
  event.labels_before.emplace();
  std::vector known{delivered("on", 0)};
  const auto deeds = runs::sightings_in(event, {});
  EXPECT_FALSE(runs::why_copy(deeds, known));
  runs::discount_copied_labels(event, known, {});
  EXPECT_THAT(event.labels_before.value(), testing::ElementsAre("Fix"));
  known[0].run = RunId{"paid"};
  EXPECT_TRUE(runs::why_copy(deeds, known));
}

}  // namespace
}  // namespace troupe
