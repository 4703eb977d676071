#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "drivers/forges/forge.hpp"

namespace troupe::forges {

// This is a server on loopback that gives fixed answers, and a real driver that is connected to it.
class CannedForge {
 public:
  // `suffix` follows the server's address in the forge's configured URL.
  explicit CannedForge(std::string_view kind, const std::string& suffix = "");
  CannedForge(const CannedForge&) = delete;
  CannedForge& operator=(const CannedForge&) = delete;
  ~CannedForge();

  // A path with a query matches only that query. Any path that was not given is answered with 404.
  void answer(const std::string& path, const std::string& json, int status = 200);

  // Answers the path with a page whose Link header leads to the next query.
  void answer_page(const std::string& path, const std::string& json, const std::string& next);

  static void use_token(const std::string& token);

  int calls() const;
  std::vector<std::string> targets() const;  // Each call's path and query, oldest first.
  const std::string& url() const { return url_; }
  Api& api() const { return *api_; }

 private:
  struct Answer {
    int status = 404;
    std::string body = "{}";
    std::string headers;
  };

  void serve(int connection);

  int listener_;
  std::string url_;
  std::unique_ptr<Api> api_;
  mutable std::mutex mutex_;
  std::map<std::string, Answer> answers_;
  std::vector<std::string> targets_;
  std::thread thread_;
};

}  // namespace troupe::forges
