#include "drivers/forges/field.hpp"

#include <gmock/gmock.h>

namespace troupe::forges {
namespace {

using testing::HasSubstr;
using testing::Optional;

TEST(Field, ReadsWhatIsThereAndLetsOptionalPathsBeAbsent) {
  const auto root = Field::parse(R"({"a": {"n": 7, "t": "x", "none": null, "list": [1, "two"]}})");
  EXPECT_EQ(root["a"]["n"].number(), 7);
  EXPECT_EQ(root["a"]["t"].text(), "x");
  EXPECT_EQ(root["a"]["list"].items().at(0).id(), "1");
  EXPECT_EQ(root["a"]["list"].items().at(1).id(), "two");
  EXPECT_EQ(root["a"]["none"]["deeper"].text_or_empty(), "");
  EXPECT_FALSE(root["b"]["c"].flag());
  EXPECT_EQ(root.problem(), std::nullopt);
}

TEST(Field, NamesTheFirstMistake) {
  const auto root = Field::parse(R"({"a": [{"n": "7"}]})");
  EXPECT_EQ(root["a"].items().at(0)["n"].number(), 0);
  EXPECT_EQ(root["b"].text(), "");
  EXPECT_EQ(root.problem(), "a[0].n must be a whole number");
}

TEST(Field, TakesNoNumberThatWouldChange) {
  for (const auto* text : {"1.5", "1e3", "9223372036854775808", "true"}) {
    const auto root = Field::parse(text);
    root.number();
    EXPECT_EQ(root.problem(), "the JSON must be a whole number") << text;
  }
}

TEST(Field, RefusesDepthAndMultitudeButNotLength) {
  EXPECT_THAT(Field::parse(std::string(25 << 20, '[')).problem(), Optional(HasSubstr("deep")));
  std::string many = "[";
  for (int count = 0; count < 300'000; ++count) {
    many += "0,";
  }
  EXPECT_THAT(Field::parse(many + "0]").problem(), Optional(HasSubstr("values")));
  EXPECT_EQ(Field::parse("\"\\\"" + many + std::string(99, '[') + "\"").problem(), std::nullopt);
}

}  // namespace
}  // namespace troupe::forges
