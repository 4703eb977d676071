#include <gtest/gtest.h>

#include "helpers/gateway/rules/proxy_policy.hpp"
#include "messages/addresses.hpp"

namespace troupe::gateway {
namespace {

bool is_public_text(const std::string& text) { return is_public(parse_address(text).value()); }

TEST(Addresses, SpecialIpv4IsNotPublicInAnyForm) {
  for (const std::string address :
       {"0.0.0.0", "10.255.255.255", "100.64.0.0", "100.127.255.255", "127.9.9.9", "169.254.0.1",
        "172.16.0.0", "172.31.255.255", "192.0.0.8", "192.0.2.1", "192.168.1.1", "198.19.0.1",
        "198.51.100.1", "203.0.113.1", "224.0.0.1", "240.0.0.1", "255.255.255.255"}) {
    for (const auto* form : {"", "::ffff:", "::", "64:ff9b::", "::ffff:0:"}) {
      EXPECT_FALSE(is_public_text(form + address)) << form << address;
    }
  }
}

TEST(Addresses, SpecialIpv6IsNotPublic) {
  for (const auto* address : {"::", "::1", "fe80::1", "fec0::1", "fc00::1", "fdff::1", "ff02::1",
                              "100::1", "2001::1", "2001:db8::1", "2002:a00:1::", "64:ff9b:1::1"}) {
    EXPECT_FALSE(is_public_text(address)) << address;
  }
}

TEST(Addresses, TheirNeighboursArePublic) {
  for (const auto* address : {"9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0",
                              "172.15.255.255", "172.32.0.0", "223.255.255.255", "::ffff:11.0.0.1",
                              "64:ff9b::11.0.0.1", "2001:200::1", "2a00::1"}) {
    EXPECT_TRUE(is_public_text(address)) << address;
  }
}

TEST(Addresses, LoopbackHosts) {
  for (const auto* host : {"localhost", "A.LocalHost", "127.0.0.2", "[::1]"}) {
    EXPECT_TRUE(is_loopback_host(host)) << host;
  }
  for (const auto* host : {"", "localhost.test", "127.0.0.1.test", "10.0.0.1"}) {
    EXPECT_FALSE(is_loopback_host(host)) << host;
  }
}

TEST(ProxyPolicy, OnlyAWellFormedHostIsRead) {
  for (const auto* target : {"http://a.test@c.test/", "http://*.a.test/", "http://a\x1b.test/",
                             "http:///", "https://a.test/", "*"}) {
    EXPECT_FALSE(read_proxy_request({"GET", target})) << target;
  }
  for (const auto* target : {"a.test:0", "a.test:65979", "a.test:443@c.test", "a.test..:443",
                             ":443", "[fe80::1%eth0]:443", "0x7f.1:443"}) {
    EXPECT_FALSE(read_proxy_request({"CONNECT", target})) << target;
  }
  EXPECT_FALSE(read_proxy_request({"CONNECT", std::string(254, 'a') + ":443"}));
  EXPECT_EQ(read_proxy_request({"GET", "http://[0::1]/"}).value().destination,
            (HostPort{"::1", 80}));
}

TEST(ProxyPolicy, APlainRequestIsRewrittenForItsOrigin) {
  const Headers headers{{"host", "c.test"}, {"proxy-connection", "keep-alive"}, {"accept", "*/*"}};
  EXPECT_EQ(read_proxy_request({"GET", "http://a.test:81?q", headers}).value().head,
            "GET /?q HTTP/1.1\r\nhost: a.test:81\r\nconnection: close\r\naccept: */*\r\n\r\n");
}

}  // namespace
}  // namespace troupe::gateway
