#include <gmock/gmock.h>

#include "helpers/gateway/rules/endpoint.hpp"
#include "helpers/gateway/rules/request_policy.hpp"

namespace troupe::gateway {
namespace {

using enum ModelApi;

const Header token{"authorization", "bearer token"};

Upstream upstream(ModelApi api = openai_chat, const std::string& url = "https://p.test/v1") {
  return {.api = api, .url = url, .token = "token", .models = {{"m", std::nullopt}}};
}

int status_of(const auto& checked) { return checked ? 200 : checked.error().status; }

std::string with(const std::string& members) { return R"({"model": "m", )" + members + "}"; }

int status_with(const std::string& members, bool provider_tools = false) {
  auto plan = upstream();
  plan.provider_tools = provider_tools;
  return status_of(check_request(plan, with(members)));
}

TEST(Endpoint, AddsToTheProvidersUrl) {
  for (const auto* url : {"https://p.test", "https://p.test/", "https://p.test/v1/"}) {
    const RequestHead head{"POST", "/v1/messages?beta=true", {token}};
    EXPECT_EQ(route_request(upstream(anthropic_messages, url), head).value().url,
              "https://p.test/v1/messages?beta=true");
  }
  const RequestHead head{"POST", "/v1/responses", {token, {"cookie", "c"}}};
  const auto route = route_request(upstream(openai_responses, "http://p.test/api"), head).value();
  EXPECT_EQ(route.url, "http://p.test/api/responses");
  EXPECT_EQ(route.headers, (Headers{{"content-type", "application/json"}}));
}

TEST(Endpoint, KeepsTheQueryOfTheProvidersUrl) {
  const auto url = [](ModelApi api, const char* target) {
    return route_request(upstream(api, "https://p.test/v1/?a=b/"), {"POST", target, {token}})
        .value()
        .url;
  };
  EXPECT_EQ(url(openai_chat, "/v1/chat/completions"), "https://p.test/v1/chat/completions?a=b/");
  EXPECT_EQ(url(anthropic_messages, "/v1/messages?beta=true"),
            "https://p.test/v1/messages?a=b/&beta=true");
}

TEST(Endpoint, PassesOnAnthropicsHeadersButNotWhoPaysNorWhatTheConfigSets) {
  auto plan = upstream(anthropic_messages);
  plan.headers = {{.name = "user-agent"}, {.name = "anthropic-beta"}};
  const Headers passed{{"anthropic-beta", "b"}, {"anthropic-new", "n"}};
  const RequestHead head{
      "POST",
      "/v1/messages",
      {token, passed[0], passed[1], {"anthropic-workspace-id", "w"}, {"user-agent", "u"}}};
  EXPECT_EQ(route_request(plan, head).value().headers,
            (Headers{passed[0], passed[1], {"content-type", "application/json"}}));
}

TEST(Endpoint, RefusesAllElse) {
  const std::string path = "/v1/chat/completions";
  for (const auto& target : {path + "/../../files", path + "?model=x", path + "/count_tokens"}) {
    EXPECT_EQ(status_of(route_request(upstream(), {"POST", target, {token}})), 404) << target;
  }
  EXPECT_EQ(status_of(route_request(upstream(), {"GET", path, {token}})), 404);
  EXPECT_EQ(status_of(route_request(upstream(), {"POST", path})), 401);
  EXPECT_EQ(status_of(route_request(upstream(), {"POST", path, {{"x-api-key", "key"}}})), 401);
  const Headers compressed{token, {"content-encoding", "gzip"}};
  EXPECT_EQ(status_of(route_request(upstream(), {"POST", path, compressed})), 415);
}

TEST(Endpoint, ErrorsHaveTheApisShape) {
  EXPECT_EQ(error_body(anthropic_messages, {401, "no"}),
            R"({"error":{"message":"Troupe's gateway: no","type":"authentication_error"},)"
            R"("type":"error"})");
  EXPECT_THAT(error_body(openai_chat, {400, "no"}), testing::StartsWith(R"({"error":{"code")"));
}

TEST(RequestPolicy, PassesTheJobsOwnBytes) {
  for (std::size_t length = 245; length < 260; ++length) {
    const auto body =
        with(R"("z": 1.10, "a": ")" + std::string(length, ':') + R"(é\ud83d\ude00\"\\😀")");
    EXPECT_EQ(check_request(upstream(), body).value().body, body);
  }
}

TEST(RequestPolicy, AllowsOnlyListedModels) {
  for (const auto* body : {"{}", R"({"model": "M"})", R"({"model": ["m"]})"}) {
    EXPECT_EQ(status_of(check_request(upstream(), body)), 403) << body;
  }
}

TEST(RequestPolicy, RefusesWhatCouldBeReadTwoWays) {
  const auto prose = R"("a": ")" + std::string(300, 'x');
  for (const auto& members : std::vector<std::string>{
           R"("model": "m")", R"("mod\u0065l": "x")", R"("a": [{"b": 1, "b": 2}])",
           R"("Model": "x")", R"("ſtream": true)", R"("a": 1 /* c */)", R"("a": 1} {"b": 2)",
           std::string("\"a\": 1}\0{", 9), prose + "\xc0\xa2\"", prose + "\xe0\x80\xa2\"",
           prose + "\xe2\"", prose + R"(\u12")", prose + R"(\q")", prose + "\n\"", prose}) {
    EXPECT_EQ(status_with(members), 400) << members;
  }
  EXPECT_EQ(status_of(check_request(upstream(), "[]")), 400);
}

TEST(RequestPolicy, BoundsDepthAndValues) {
  EXPECT_EQ(status_with(R"("a": )" + std::string(100, '[') + std::string(100, ']')), 200);
  EXPECT_EQ(status_with(R"("a": )" + std::string(200, '[') + std::string(200, ']')), 400);
  std::string many = R"("a": [0)";
  for (int count = 0; count < 500'000; ++count) {
    many += ",0";
  }
  EXPECT_EQ(status_with(many + "]"), 400);
}

TEST(RequestPolicy, AsksForAChatStreamsUsage) {
  const auto body = with(R"("stream": true, "stream_options": {"include_usage": false, "a": 1})");
  EXPECT_EQ(check_request(upstream(), body).value().body,
            R"({"model":"m","stream":true,"stream_options":{"include_usage":true,"a":1}})");
  EXPECT_EQ(check_request(upstream(openai_responses), body).value().body, body);
}

TEST(RequestPolicy, AsksForTheDefaultTierWhereTheJobLeavesItOpen) {
  const auto sent = [](const std::string& body, ModelApi api = openai_responses) {
    return check_request(upstream(api), body, Tiers::known).value().body;
  };
  EXPECT_EQ(sent("{\"model\": \"m\"}\n"), "{\"model\": \"m\",\"service_tier\":\"default\"}\n");
  EXPECT_EQ(sent(with(R"("service_tier": "auto")")), R"({"model":"m","service_tier":"default"})");
  EXPECT_EQ(sent(with(R"("service_tier": "flex")")), with(R"("service_tier": "flex")"));
  EXPECT_EQ(sent(with(R"("a": 1)"), anthropic_messages), with(R"("a": 1)"));
}

TEST(RequestPolicy, KnowsHowMuchTheModelMayWrite) {
  const auto limit = [](const std::string& members) {
    return check_request(upstream(), with(members)).value().size.max_output_tokens;
  };
  EXPECT_EQ(limit(R"("max_completion_tokens": 50, "n": 3)"), 150);
  EXPECT_EQ(limit(R"("max_tokens": -1)"), CallSize{}.max_output_tokens);
}

TEST(RequestPolicy, DropsFallbacksToOtherModels) {
  const auto body = with(R"("fallbacks": [{"model": "x"}], "models": ["x"])");
  EXPECT_EQ(check_request(upstream(), body).value().body, R"({"model":"m"})");
}

TEST(RequestPolicy, WhatTheProviderRunsOrFetchesNeedsLeave) {
  for (const auto* members : {
           R"("tools": [{"type": "function"}, {"type": "web_search_20250305"}])",
           R"("tools": [{"type": "not_yet_invented"}])",
           R"("tools": [{"google_search": {}}])",
           R"("messages": [{"content": [{"file": {"file_data": "https://a.test"}}]}])",
           R"("tools": [{"type": "function", "Type": "mcp"}])",
           R"("tools": [{"type": "shell", "environment": {"type": "container_auto"}}])",
           R"("tools": [{"type": "namespace", "tools": [{"type": "mcp"}]}])",
           R"("input": [{"type": "additional_tools", "tools": [{"type": "mcp"}]}])",
           R"("messages": [{"content": [{"tool": {"definition": {"type": "web_fetch"}}}]}])",
           R"("mcp_servers": [{"url": "https://a.test"}])",
           R"("web_search_options": {})",
           R"("prompt": {"id": "stored"})",
           R"("messages": [{"content": [{"image_url": {"url": "https://a.test"}}]}])",
           R"("messages": [{"content": [{"source": {"type": "url", "url": "https://a.test"}}]}])",
           R"("input": [{"content": [{"file_url": "https://a.test"}]}])",
       }) {
    EXPECT_EQ(status_with(members), 403) << members;
    EXPECT_EQ(status_with(members, true), 200) << members;
  }
}

TEST(RequestPolicy, TheJobsOwnToolsAndDataNeedNone) {
  for (const auto* members : {
           R"("tools": [{"name": "fetch", "input_schema": {"image_url": {"url": "a"}}}])",
           R"("tools": [{"type": "bash_20250124"}, {"type": "custom"}], "mcp_servers": [])",
           R"("messages": [{"content": [{"input": {"file_url": "https://a.test"}}]}])",
           R"("messages": [{"content": [{"image_url": {"url": "data:image/png;base64,AA"}}]}])",
           R"("messages": [{"content": [{"source": "https://a.test"}]}], "background": false)",
       }) {
    EXPECT_EQ(status_with(members), 200) << members;
  }
}

TEST(RequestPolicy, WhatEscapesMeteringIsAlwaysRefused) {
  for (const auto* members :
       {R"("background": true)", R"("background": "true")", R"("service_tier": "priority")",
        R"("speed": "fast")", R"("tools": [{"type": "advisor_20260301"}])"}) {
    EXPECT_EQ(status_with(members, true), 403) << members;
  }
}

}  // namespace
}  // namespace troupe::gateway
