#include <gmock/gmock.h>

#include "messages/network_advice.hpp"
#include "messages/network_rules.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using Cause = RefusedHost::Cause;
using testing::ElementsAre;

class Networks : public ScratchProject {
 protected:
  [[nodiscard]] Network network(const std::string& value) const {
    return load("defaults:\n  network: " + value).defaults.network;
  }

  // Returns what the gateway does about a destination whose name has these addresses.
  [[nodiscard]] std::string verdict(const std::string& value, const std::string& target,
                                    std::initializer_list<const char*> texts = {"11.0.0.1"}) const {
    const auto destination = parse_host(target).value();
    if (!is_listed(network(value), destination)) {
      return "not looked up";
    }
    std::vector<Address> addresses;
    for (const char* text : texts) {
      addresses.push_back(parse_address(text).value());
    }
    const auto refused = refusal_of_listed(network(value), destination, addresses);
    return refused ? std::string(name_of(refused->cause)) : "allowed";
  }
};

TEST_F(Networks, EveryFormIsRead) {
  EXPECT_EQ(network("none"), Network{});
  EXPECT_EQ(network("open"), Network{.open = true});
  EXPECT_EQ(network("public"), Network{.any_public = true});
  EXPECT_EQ(network("[public, a.test, '::1', {host: b.test}, {host: 'c.test:81', private: true}, "
                    "{host: 10.0.0.5, private: true}]"),
            (Network{.any_public = true,
                     .hosts = {"a.test", "::1", "b.test", "10.0.0.5"},
                     .private_hosts = {"c.test:81"}}));
}

TEST_F(Networks, ABadEntryIsNamedWithItsCause) {
  std::string many = "[127.0.0.1:1";
  for (int port = 2; port <= 129; ++port) {
    many += ", 127.0.0.1:" + std::to_string(port);
  }
  const std::string form = "write a name or an address";
  expect_each({{"pubic", "must be open, public, none or a list"},
               {"['*']", "for any host, write public"},
               {"['a.*.test']", form},
               {"['*.0.0.1']", form},
               {"[.a.test]", form},
               {"['https://a.test']", form},
               {"['a.test:0']", form},
               {"['a.test:65536']", form},
               {"['10.0.0.0/8']", form},
               {"['2852039166']", form},
               {"['0xa9fea9fe']", form},
               {"['[a.test]']", form},
               {"[open]", "stands alone"},
               {"[{host: public, private: true}]", "name each private host"},
               {"[{private: true}]", "name the host"},
               {"[{host: a.test, privat: true}]", R"(did you mean "private"?)"},
               {"[169.254.0.1]", "link-local"},
               {"[{host: '169.254.0.1:80', private: true}]", "link-local"},
               {"['[fe80::1]:80']", "link-local"},
               {"['::ffff:169.254.0.1']", "link-local"},
               {many + ']', "over 128 ports"}},
              [&](const auto& value) { return problems("defaults:\n  network: " + value); });
}

TEST_F(Networks, AnEntryAllowsItsHostsOnItsPortOrTheWebs) {
  const auto* listed = "[A.test, 'b.test:8443', '*.c.test', 'public:22']";
  for (const auto* target : {"a.test:443", "A.TEST.:80", "b.test:8443", "x.c.test:443",
                             "y.x.c.test:80", "any.test:22"}) {
    EXPECT_EQ(verdict(listed, target), "allowed") << target;
  }
  for (const auto* target : {"a.test:23", "b.test:443", "x.a.test:443", "xa.test:443", "c.test:443",
                             "xc.test:443", "x.c.test:81"}) {
    EXPECT_EQ(verdict(listed, target), "not looked up") << target;
  }
  EXPECT_EQ(verdict("public", "any.test:443"), "allowed");
  EXPECT_EQ(verdict("public", "any.test:22"), "not looked up");
}

TEST_F(Networks, APrivateAddressNeedsAMarkedNameOrToBeWrittenOut) {
  for (const auto* value : {"public", "[a.test]", "['*.test']", "[a.test, '10.0.0.5:81']"}) {
    EXPECT_EQ(verdict(value, "a.test:80", {"11.0.0.1", "10.0.0.5"}), "private") << value;
  }
  for (const auto* value : {"[{host: a.test, private: true}]", "[{host: '*.test', private: true}]",
                            "[a.test, 10.0.0.5]"}) {
    EXPECT_EQ(verdict(value, "a.test:80", {"11.0.0.1", "10.0.0.5"}), "allowed") << value;
  }
  EXPECT_EQ(verdict("public", "10.0.0.5:80", {"10.0.0.5"}), "unlisted");
  EXPECT_EQ(verdict("['[FD00:0::5]:81']", "[fd00::5]:81", {"fd00::5"}), "allowed");
}

TEST_F(Networks, NothingAllowsALinkLocalAddress) {
  for (const auto* address : {"169.254.0.1", "fe80::1", "::ffff:169.254.0.1", "64:ff9b::a9fe:1"}) {
    for (const auto* value : {"public", "[{host: a.test, private: true}]"}) {
      EXPECT_EQ(verdict(value, "a.test:80", {"11.0.0.1", address}), "link-local") << address;
    }
  }
  const Network stored{.hosts = {"169.254.0.1"}};  // An earlier release accepted this entry.
  EXPECT_EQ(refusal_of_listed(stored, {"169.254.0.1", 80}, {parse_address("169.254.0.1").value()}),
            (RefusedHost{"169.254.0.1", Cause::link_local}));
}

TEST(UnlistedHosts, AreKnownToBePrivateWithoutALookUp) {
  const auto refusal = [](const char* target) {
    return as_word(refusal_of_unlisted(parse_host(target).value(),
                                       "10.0.0.5\tone.test Two.test # three.test\n11.0.0.1 far"));
  };
  EXPECT_EQ(refusal("two.test:443"), "two.test=private");
  EXPECT_EQ(refusal("nexus.internal:81"), "nexus.internal:81=private");
  EXPECT_EQ(refusal("nexus:80"), "nexus=private");
  EXPECT_EQ(refusal("three.test:80"), "three.test");
  EXPECT_EQ(refusal("far:80"), "far");
  EXPECT_EQ(refusal("[fd00::5]:81"), "[fd00::5]:81");
  EXPECT_EQ(refusal("169.254.0.1:80"), "169.254.0.1=link-local");
  EXPECT_EQ(refusal_from_word("a:1=private"), (RefusedHost{"a:1", Cause::private_address}));
}

TEST_F(Networks, EachListedLoopbackPortIsOpenedOnce) {
  EXPECT_THAT(loopback_ports(network("['localhost:81', '127.0.0.1:81', a.test, 10.0.0.5]")),
              ElementsAre(LoopbackPort{"127.0.0.1", {"127.0.0.1", 81}},
                          LoopbackPort{"::1", {"localhost", 81}}));
  EXPECT_THAT(loopback_ports(network("['::1']")),
              ElementsAre(LoopbackPort{"::1", {"::1", 80}}, LoopbackPort{"::1", {"::1", 443}}));
}

TEST_F(Networks, TheAdviceIsAConfigThatKeepsWhatWasAllowed) {
  const auto [refused, line] = network_advice(network("[public, '*.a.test:81', b.test]"),
                                              {{"[fd00::5]:81"},
                                               {"[fd00::5]:81"},
                                               {"b.test", Cause::private_address},
                                               {"c.test", Cause::link_local}});
  EXPECT_EQ(refused,
            "[fd00::5]:81, b.test (a private address), c.test (link-local, so never allowed)");
  EXPECT_EQ(load("defaults:\n  " + line).defaults.network,
            (Network{.any_public = true,
                     .hosts = {"*.a.test:81", "[fd00::5]:81"},
                     .private_hosts = {"b.test"}}));
  EXPECT_EQ(network_advice({}, {{"c.test", Cause::link_local}}).line, "");
}

}  // namespace
}  // namespace troupe
