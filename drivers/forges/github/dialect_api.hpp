#pragma once

#include <string>
#include <vector>

#include "drivers/forges/forge.hpp"
#include "drivers/forges/rest.hpp"

namespace troupe::forges::github {

// Returns OWNER/NAME as two segments of a URL, whatever the name holds.
std::string segments_of(const RepositoryRef& repository);

std::string path_of(const RepositoryRef& repository);
std::string path_of(const Subject& issue);
std::string pull_path(const RepositoryRef& repository, std::int64_t number);

Review read_listed_review(const Field& review);

// Returns the reviews that `rest` lists. A pending review is seen only by its author.
ForgeResult<std::vector<Review>> submitted_reviews(const Rest& rest, const std::string& path);

// Reads an issue, or a pull request as /pulls gives it.
Item read_item(const Subject& kind_and_place, const Field& item);

// Reads one commit status.
CiCheck read_status(const Field& status, std::string_view state_key);

PullRequest read_pull(const Field& pull);

// Returns the path at which the forge tells what the person may do in the repository.
std::string permission_path(const RepositoryRef& repository, const std::string& login);

// Returns the names of up to three repositories in the list that the token may write to.
std::vector<std::string> read_some_writable(const Field& repositories);

// Makes the call that opens a pull request. It leaves `draft` out unless that is true.
Call call_to_open(const RepositoryRef& repository, const NewPullRequest& order);

// The calls in which GitHub, Forgejo and Gitea agree.
class DialectApi : public Api {
 public:
  ForgeResult<bool> may_trigger(const Subject& subject, const Person& person) override;
  ForgeResult<RepositoryDetails> details(const RepositoryRef& repository) override;
  ForgeResult<RepositoryDetails> find_repository(const RepositoryRef& root,
                                                 const std::vector<std::string>& path) override;
  ForgeResult<bool> may_read(const RepositoryRef& repository, const Person& person) override;
  ForgeResult<std::string> add_comment(const Subject& subject, const std::string& text) override;
  ForgeResult<std::string> edit_comment(const Subject& subject, const std::string& id,
                                        const std::string& text) override;
  ForgeResult<PullRequest> pull(const RepositoryRef& repository, std::int64_t number) override;
  ForgeResult<Item> item(const Subject& subject) override;
  ForgeResult<Item> open_issue(const RepositoryRef& repository, const std::string& title,
                               const std::string& body) override;
  ForgeResult<Done> edit_item(const Subject& subject, const std::string& title,
                              const std::string& body) override;
  ForgeResult<Done> set_status(const Subject& pull, const CommitStatus& status) override;

 protected:
  // Does the work with the token for that repository.
  template <class Work>
  std::invoke_result_t<Work, const Rest&> in(const RepositoryRef& repository, Work work) {
    auto result = rest_for(repository).and_then(work);
    if (!result && result.error().kind == ForgeError::Kind::denied) {
      drop_cached_token(repository);
    }
    return result;
  }

  ForgeResult<ForgeEvent> with_head(ForgeEvent event);

  virtual ForgeResult<Rest> rest_for(const RepositoryRef& repository) = 0;
  virtual void drop_cached_token(const RepositoryRef& /*repository*/) {}

  virtual std::string configured_site() const = 0;
  virtual Visibility read_visibility(const Field& repository) const = 0;

  // Says what the operator must do if the token may not ask who can write.
  virtual std::string advice_for_denied_lookup(const RepositoryRef& repository) const = 0;
};

}  // namespace troupe::forges::github
