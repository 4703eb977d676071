#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "drivers/forges/forge.hpp"
#include "drivers/forges/rest.hpp"

namespace troupe::forges::github {

Rest rest_with(const std::string& root, const std::string& token);

// A GitHub App. Each of its tokens is for one repository, and lasts for an hour.
class App {
 public:
  App(std::string root, Forge::App settings)
      : root_(std::move(root)), settings_(std::move(settings)) {}

  ForgeResult<Rest> as_installation_for(const RepositoryRef& repository);
  void forget(const RepositoryRef& repository);

  ForgeResult<std::string> bot_login() const;

  // Makes a token that reads only metadata, for a call that is about no repository.
  ForgeResult<Rest> as_any_installation() const;

  // Makes such a token for the installation on an owner. Without one, the owner is `absent`.
  ForgeResult<Rest> as_installation_on(const std::string& owner) const;

  // Makes a token that reads the issues of all repositories that share this one's installation.
  ForgeResult<Rest> as_reader_of_issues(const RepositoryRef& repository) const;

  ForgeResult<Rest> with_jwt() const;

  std::vector<Finding> check(const std::vector<std::string>& repositories) const;

 private:
  struct Token {
    Rest rest;
    Instant expires;
  };

  // `limits` is the JSON that names the token's repositories or permissions.
  ForgeResult<Token> ask_for_token(const Rest& app, const std::string& installation,
                                   std::string limits) const;
  ForgeResult<Rest> with_metadata_token(const Rest& app, const std::string& installation) const;
  ForgeResult<Token> new_token(const RepositoryRef& repository) const;

  std::string root_;
  Forge::App settings_;
  std::mutex mutex_;
  std::map<std::string, Token> tokens_;
};

}  // namespace troupe::forges::github
