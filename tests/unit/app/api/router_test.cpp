#include "app/api/router.hpp"

#include <array>
#include <stdexcept>

#include <gtest/gtest.h>

namespace troupe {
namespace {

struct TestRequest : HttpRequest {};

void authorize(const TestRequest& request, Permission permission,
               const std::function<void(const TestRequest&)>& handle) {
  permission == Permission::anyone ? handle(request) : request.respond({403});
}

constexpr auto routes = std::to_array<Route<TestRequest>>({
    {"GET", "/things/*",
     [](const TestRequest& request) {
       request.respond({200, request.subject + ' ' + request.parameter("size")});
     },
     Permission::anyone},
    {"POST", "/things/*", [](const TestRequest&) { throw std::logic_error("a bug"); },
     Permission::anyone},
    {"GET", "/forgotten", [](const TestRequest& request) { request.respond({200}); }},
});

constexpr Router<TestRequest> router{
    routes,
    {[](const http::Request& request) { return http::Response{404, path_of(request)}; },
     [](const http::Request&, const std::string&) { return http::Response{405}; },
     [](const std::exception& bug) { return http::Response{500, bug.what()}; }}};

http::Response ask(const std::string& method, const std::string& target) {
  http::Response answer{0};
  router.dispatch(
      {{{method, target}, [&](http::Response response) { answer = std::move(response); }}});
  return answer;
}

TEST(Router, AHandlerGetsTheSegmentAndTheQuery) {
  EXPECT_EQ(ask("GET", "/things/a?colour&size=2").body, "a 2");
  EXPECT_EQ(ask("GET", "/things/%2E%2E").body, ".. ");
  EXPECT_EQ(ask("GET", "/things/a%00").body, "a%00 ");
  EXPECT_EQ(ask("HEAD", "/things/a").body, "a ");
  EXPECT_EQ(ask("GET", "/things/a?size=1+2%2F3").body, "a 1 2/3");
  EXPECT_EQ(ask("GET", "/things/a?size=100%").body, "a 100%");
}

TEST(Router, ARouteThatNamesNoPermissionIsNotOpen) {
  EXPECT_EQ(ask("GET", "/forgotten").status, 403);
}

TEST(Router, AStarStandsForExactlyOneSegment) {
  EXPECT_EQ(ask("GET", "/things/").status, 404);
  EXPECT_EQ(ask("GET", "/things/a/b?size=2").body, "/things/a/b");
}

TEST(Router, AWrongMethodIsToldTheRightOnes) {
  auto answer = ask("PUT", "/things/a");
  EXPECT_EQ(answer.status, 405);
  EXPECT_EQ(answer.headers["Allow"], "GET, POST");
}

TEST(Router, AnExceptionBecomesAnAnswer) { EXPECT_EQ(ask("POST", "/things/a").body, "a bug"); }

}  // namespace
}  // namespace troupe
