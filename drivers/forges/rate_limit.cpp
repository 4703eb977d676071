#include "drivers/forges/rate_limit.hpp"

#include <chrono>
#include <mutex>
#include <type_traits>

namespace troupe::forges {
namespace {

using Clock = std::chrono::steady_clock;

class RateLimitedApi final : public Api {
 public:
  explicit RateLimitedApi(std::unique_ptr<Api> api) : api_(std::move(api)) {}

  ForgeResult<ForgeEvent> complete(ForgeEvent event) override {
    return unless_limited([&] { return api_->complete(std::move(event)); });
  }

  ForgeResult<bool> may_trigger(const Subject& subject, const Person& person) override {
    return unless_limited([&] { return api_->may_trigger(subject, person); });
  }

  ForgeResult<bool> is_bot(const Person& person) override {
    return unless_limited([&] { return api_->is_bot(person); });
  }

  ForgeResult<Remote> remote(const RepositoryRef& repository) override {
    return unless_limited([&] { return api_->remote(repository); });
  }

  ForgeResult<Author> account(const RepositoryRef& repository) override {
    return unless_limited([&] { return api_->account(repository); });
  }

  ForgeResult<RepositoryDetails> details(const RepositoryRef& repository) override {
    return unless_limited([&] { return api_->details(repository); });
  }

  ForgeResult<std::vector<RepositoryRef>> repositories_of(const std::string& owner) override {
    return unless_limited([&] { return api_->repositories_of(owner); });
  }

  ForgeResult<RepositoryDetails> find_repository(const RepositoryRef& root,
                                                 const std::vector<std::string>& path) override {
    return unless_limited([&] { return api_->find_repository(root, path); });
  }

  ForgeResult<bool> may_read(const RepositoryRef& repository, const Person& person) override {
    return unless_limited([&] { return api_->may_read(repository, person); });
  }

  ForgeResult<std::vector<Comment>> thread(const Subject& subject) override {
    return unless_limited([&] { return api_->thread(subject); });
  }

  ForgeResult<std::vector<Review>> reviews(const Subject& pull) override {
    return unless_limited([&] { return api_->reviews(pull); });
  }

  ForgeResult<Item> item(const Subject& subject) override {
    return unless_limited([&] { return api_->item(subject); });
  }

  ForgeResult<std::vector<Item>> items(const RepositoryRef& repository,
                                       const ItemQuery& query) override {
    return unless_limited([&] { return api_->items(repository, query); });
  }

  ForgeResult<std::vector<Update>> updates(const RepositoryRef& repository,
                                           Instant since) override {
    return unless_limited([&] { return api_->updates(repository, since); });
  }

  ForgeResult<Timeline> timeline(const Update& update) override {
    return unless_limited([&] { return api_->timeline(update); });
  }

  ForgeResult<Item> open_issue(const RepositoryRef& repository, const std::string& title,
                               const std::string& body) override {
    return unless_limited([&] { return api_->open_issue(repository, title, body); });
  }

  ForgeResult<Done> edit_item(const Subject& subject, const std::string& title,
                              const std::string& body) override {
    return unless_limited([&] { return api_->edit_item(subject, title, body); });
  }

  ForgeResult<Done> mark_ready(const Subject& pull) override {
    return unless_limited([&] { return api_->mark_ready(pull); });
  }

  ForgeResult<Done> change_labels(const Subject& subject, const std::vector<std::string>& add,
                                  const std::vector<std::string>& remove) override {
    return unless_limited([&] { return api_->change_labels(subject, add, remove); });
  }

  ForgeResult<Done> submit_review(const Subject& pull, const NewReview& review) override {
    return unless_limited([&] { return api_->submit_review(pull, review); });
  }

  ForgeResult<Done> reply(const Subject& pull, const Comment& remark,
                          const std::string& text) override {
    return unless_limited([&] { return api_->reply(pull, remark, text); });
  }

  ForgeResult<bool> resolve(const Subject& pull, const Comment& remark) override {
    return unless_limited([&] { return api_->resolve(pull, remark); });
  }

  ForgeResult<Done> set_status(const Subject& pull, const CommitStatus& status) override {
    return unless_limited([&] { return api_->set_status(pull, status); });
  }

  ForgeResult<std::vector<CiCheck>> checks(const RepositoryRef& repository,
                                           const std::string& commit) override {
    return unless_limited([&] { return api_->checks(repository, commit); });
  }

  ForgeResult<std::string> check_log(const RepositoryRef& repository,
                                     const CiCheck& check) override {
    return unless_limited([&] { return api_->check_log(repository, check); });
  }

  ForgeResult<std::optional<Person>> pusher_of(const Item& pull) override {
    return unless_limited([&] { return api_->pusher_of(pull); });
  }

  ForgeResult<std::string> download(const Subject& subject, const std::string& address,
                                    Credentials credentials) override {
    return unless_limited([&] { return api_->download(subject, address, credentials); });
  }

  Subject issue_in(const RepositoryRef& repository, std::int64_t number) const override {
    return api_->issue_in(repository, number);
  }

  bool is_attachment(const std::string& address) const override {
    return api_->is_attachment(address);
  }

  ForgeResult<std::string> add_comment(const Subject& subject, const std::string& text) override {
    return unless_limited([&] { return api_->add_comment(subject, text); });
  }

  ForgeResult<std::string> edit_comment(const Subject& subject, const std::string& id,
                                        const std::string& text) override {
    return unless_limited([&] { return api_->edit_comment(subject, id, text); });
  }

  ForgeResult<std::optional<PullRequest>> find_pull(const RepositoryRef& repository,
                                                    const std::string& branch) override {
    return unless_limited([&] { return api_->find_pull(repository, branch); });
  }

  ForgeResult<PullRequest> open_pull(const RepositoryRef& repository,
                                     const NewPullRequest& order) override {
    return unless_limited([&] { return api_->open_pull(repository, order); });
  }

  ForgeResult<PullRequest> pull(const RepositoryRef& repository, std::int64_t number) override {
    return unless_limited([&] { return api_->pull(repository, number); });
  }

  std::vector<Finding> check(const std::vector<std::string>& repositories) override {
    return api_->check(repositories);
  }

  std::vector<Finding> obstacles(const Rehearsal& rehearsal) override {
    return api_->obstacles(rehearsal);
  }

 private:
  template <class Call>
  std::invoke_result_t<Call> unless_limited(Call call) {
    if (auto limit = limit_in_force()) {
      return tl::make_unexpected(std::move(*limit));
    }
    auto answer = call();
    if (!answer && answer.error().kind == ForgeError::Kind::transient &&
        !answer.error().is_routine) {
      note(answer.error());
    }
    return answer;
  }

  std::optional<ForgeError> limit_in_force() {
    const std::scoped_lock lock(mutex_);
    const auto left = std::chrono::ceil<Duration>(quiet_until_ - Clock::now());
    if (left <= Duration::zero()) {
      return std::nullopt;
    }
    return ForgeError{ForgeError::Kind::transient, cause_, left};
  }

  void note(const ForgeError& error) {
    const std::scoped_lock lock(mutex_);
    if (error.retry_after && Clock::now() + *error.retry_after > quiet_until_) {
      quiet_until_ = Clock::now() + *error.retry_after;
      cause_ = error.message;
    }
  }

  std::unique_ptr<Api> api_;
  std::mutex mutex_;
  Clock::time_point quiet_until_;
  std::string cause_;
};

}  // namespace

std::unique_ptr<Api> with_rate_limit(std::unique_ptr<Api> api) {
  return std::make_unique<RateLimitedApi>(std::move(api));
}

}  // namespace troupe::forges
