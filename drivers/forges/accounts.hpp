#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "messages/forge.hpp"

// Every driver uses these to tell whose token it has.
namespace troupe::forges {

// The login stands in for a name that is empty, or that git would not accept.
Author author_of(const std::string& name, const std::string& login, const std::string& email);

// Remembers the account of the token that was used last.
class AccountCache {
 public:
  // Calls `ask` only for a new token. An author that git would not accept is an error. Errors are
  // not remembered, and one that is not transient gets `advice` added, which says what to grant.
  ForgeResult<Author> get(const std::string& token, const std::function<ForgeResult<Author>()>& ask,
                          const std::string& advice = "");

 private:
  std::mutex mutex_;
  std::string token_hash_;
  std::optional<Author> author_;
};

}  // namespace troupe::forges
