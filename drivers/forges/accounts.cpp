#include "drivers/forges/accounts.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "drivers/forges/proof.hpp"
#include "drivers/forges/rest.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges {
namespace {

using Kind = ForgeError::Kind;

bool fits_in_a_commit(const std::string& text) {
  return text.find_first_not_of(" .,:;\"'\\") != std::string::npos &&
         std::ranges::none_of(
             text, [](char c) { return reading::is_control(c) || c == '<' || c == '>'; });
}

ForgeResult<Author> checked(const Author& author) {
  if (!fits_in_a_commit(author.name) || !fits_in_a_commit(author.email) ||
      author.email.find('@') == std::string::npos) {
    return forge_error(Kind::refused, "the forge tells no name and email address for it");
  }
  return author;
}

}  // namespace

Author author_of(const std::string& name, const std::string& login, const std::string& email) {
  return {fits_in_a_commit(name) ? std::string(reading::trim(name)) : login, email};
}

ForgeResult<Author> AccountCache::get(const std::string& token,
                                      const std::function<ForgeResult<Author>()>& ask,
                                      const std::string& advice) {
  const auto hash = sha256(token);
  {
    const std::scoped_lock lock(mutex_);
    if (author_ && token_hash_ == hash) {
      return *author_;
    }
  }
  auto author = ask().and_then(checked);
  if (author) {
    const std::scoped_lock lock(mutex_);
    token_hash_ = hash;
    author_ = *author;
  } else if (auto& error = author.error(); error.kind != Kind::transient) {
    error.message =
        fmt::format("the token's account is not known: {}; {}{}set `author` in the forge's block",
                    error.message, advice, advice.empty() ? "" : ", or ");
  }
  return author;
}

}  // namespace troupe::forges
