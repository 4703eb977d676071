#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/config.hpp"
#include "drivers/forges/timeline.hpp"
#include "messages/failure.hpp"
#include "messages/forge.hpp"

// This is all that Troupe needs of a forge. Each forge's folder defines a Driver, as `driver`.
namespace troupe::forges {

using Headers = std::map<std::string, std::string>;  // The keys are in lower case.

// A delivery whose signature or secret has been checked.
struct Envelope {
  std::string id;
  std::string event;
  std::string payload;  // The payload should be JSON, but is not checked yet.
};

// Why a delivery is refused, and the HTTP status that answers it.
struct Rejection {
  unsigned status = 401;
  std::string message;
};

struct PullRequest {
  std::int64_t number = 0;
  std::string url;
  PullFate fate = PullFate::open;
};

// Picks an open pull request, or else the newest one.
std::optional<PullRequest> best_of(const std::vector<PullRequest>& pulls);

struct NewPullRequest {
  std::string branch;
  std::string base_branch;
  std::string title;
  std::string body;  // The body is Markdown, and its first line is Troupe's mark.
  bool draft = false;
  std::optional<std::int64_t> issue;  // The body says that a merge closes this issue.
};

// A remark on lines that the pull request's diff shows. They are counted in the new file.
struct NewRemark {
  std::string path;
  std::string old_path;  // This differs from `path` if the file was renamed.
  int line = 0;
  std::optional<int> old_line;  // Only a line that has not changed has this.
  std::optional<int> start_line;
  std::string body;
};

// Each text is Markdown, and its first line is a mark.
struct NewReview {
  std::string commit;
  std::string base_commit;  // The diff is from this commit.
  std::string summary;
  std::vector<NewRemark> remarks;
};

enum class StatusState : std::uint8_t { pending, success, failure, error };

constexpr auto names(StatusState /*tag*/) {
  using enum StatusState;
  return name_table<StatusState>(
      {{pending, "pending"}, {success, "success"}, {failure, "failure"}, {error, "error"}});
}

struct CommitStatus {
  std::string commit;
  std::string name;
  StatusState state = StatusState::pending;
  std::string description;
};

// The description of each status of Troupe's begins so, and such a status never counts as CI.
constexpr std::string_view status_prefix = "Troupe: ";

struct ItemQuery {
  SubjectKind kind = SubjectKind::issue;
  bool is_open = true;  // Otherwise the query is for those that are closed or merged.
  std::size_t limit = 0;
};

enum class Credentials : std::uint8_t { none, token };

// Who can read a repository's code, from the fewest to the most.
enum class Visibility : std::uint8_t { members, signed_in, everyone };

struct RepositoryDetails {
  RepositoryRef repository;
  Visibility visibility = Visibility::members;
  // The HTTP and SSH addresses below which the forge serves its repositories. The config gives one,
  // and the forge tells the others, which differ from it behind a proxy.
  std::vector<std::string> sites;
  std::string id;  // The id outlasts a rename. It is empty on a forge that has no login.
};

// One fact about the token, for `doctor`.
struct Finding {
  bool ok = true;
  std::string message;   // A failure's message says how to fix it.
  bool is_note = false;  // All may be well, but the operator should know this.
};

// A Rehearsal says what runs will do in a repository, so that `doctor` can ask what is in the way.
struct Rehearsal {
  RepositoryRef repository;
  std::vector<std::string> branches;  // Runs will push branches with names like these.
  std::optional<Author> author;
  std::string message;  // This is a typical commit's message.
  bool is_signed = false;
  // The forge posts its webhooks to an address that ends so. This is empty if it need not.
  std::string webhook_path;
};

// A forge's API. Calls block, and may come from several threads. Lists are read through all their
// pages. A rate limit is a transient error that says how long to wait; no call waits it out. A
// repository may be given by its full name alone.
class Api {
 public:
  virtual ~Api() = default;

  // Adds what the payload lacks and the forge can tell: the head of a pull request that was
  // commented on, who changed which label, the id of a review.
  virtual ForgeResult<ForgeEvent> complete(ForgeEvent event) = 0;

  // Tells whether the person may write to the repository.
  virtual ForgeResult<bool> may_trigger(const Subject& subject, const Person& person) = 0;

  // Tells whether the person is a bot, and asks the forge if its comments and events do not say.
  virtual ForgeResult<bool> is_bot(const Person& person) { return person.is_bot; }

  virtual ForgeResult<Remote> remote(const RepositoryRef& repository) = 0;

  // Returns the name and address under which the forge attributes a commit to the token's account.
  // The answer is remembered until the token changes. An empty repository stands for any.
  virtual ForgeResult<Author> account(const RepositoryRef& repository) = 0;

  // The result names the repository as the forge and its events do, whatever case was asked for.
  virtual ForgeResult<RepositoryDetails> details(const RepositoryRef& repository) = 0;

  // Lists the repositories of an organisation, a user, a GitLab group with its subgroups, or an
  // Azure project, sorted by name. Forks, mirrors, and archived, disabled or empty repositories are
  // left out. A list that cannot be read whole is an error, and an unknown owner is `absent`.
  virtual ForgeResult<std::vector<RepositoryRef>> repositories_of(const std::string& owner) = 0;

  // Looks for the repository at a path below one of the sites of `root`. The path has no ".git".
  // `remote` works for the result, also if it is public and the token was not made for it.
  virtual ForgeResult<RepositoryDetails> find_repository(const RepositoryRef& root,
                                                         const std::vector<std::string>& path) = 0;

  // Tells whether the person may read the code of a repository that is not public.
  virtual ForgeResult<bool> may_read(const RepositoryRef& repository, const Person& person) = 0;

  // Returns the newest 1,000 comments on an issue or a pull request, oldest first. Remarks on lines
  // are among them, and no two have the same id.
  virtual ForgeResult<std::vector<Comment>> thread(const Subject& subject) = 0;

  // Returns a pull request's submitted reviews without their remarks, on forges that have reviews.
  virtual ForgeResult<std::vector<Review>> reviews(const Subject& /*pull*/) { return {}; }

  // Neither of these two shows an issue that is confidential. The list has the latest updates
  // first.
  virtual ForgeResult<Item> item(const Subject& subject) = 0;
  virtual ForgeResult<std::vector<Item>> items(const RepositoryRef& repository,
                                               const ItemQuery& query) = 0;

  // Lists the issues and pull requests, open or not, that were updated at that time or later, but
  // none that is confidential. Older ones do no harm. While nothing changes the calls are the same,
  // so that they can be conditional. Where issues belong to projects, a project's name lists them.
  virtual ForgeResult<std::vector<Update>> updates(const RepositoryRef& repository,
                                                   Instant since) = 0;

  // Returns all that has happened to the item, from its opening on.
  virtual ForgeResult<Timeline> timeline(const Update& update) = 0;

  // Returns what `#NUMBER` means as an issue in the repository's texts.
  virtual Subject issue_in(const RepositoryRef& repository, std::int64_t number) const {
    return {repository, SubjectKind::issue, number};
  }

  // A body is Markdown, and its first line is a mark, which `item` and `items` give back.
  virtual ForgeResult<Item> open_issue(const RepositoryRef& repository, const std::string& title,
                                       const std::string& body) = 0;
  virtual ForgeResult<Done> edit_item(const Subject& subject, const std::string& title,
                                      const std::string& body) = 0;

  // Ends a draft. Where the title makes a pull request a draft, `edit_item` does that instead.
  virtual ForgeResult<Done> mark_ready(const Subject& /*pull*/) { return Done{}; }

  // Adding a label that is there, or removing one that is not, is no error.
  virtual ForgeResult<Done> change_labels(const Subject& subject,
                                          const std::vector<std::string>& add,
                                          const std::vector<std::string>& remove) = 0;

  // Posts a review that neither approves nor rejects. Where that takes several calls, the summary
  // comes last, and `thread` or `reviews` then shows it. After a failure the call is repeated
  // without the remarks that `thread` shows.
  virtual ForgeResult<Done> submit_review(const Subject& pull, const NewReview& review) = 0;

  // These two take a comment of `thread` that has a place. `resolve` returns false if the forge
  // cannot do that.
  virtual ForgeResult<Done> reply(const Subject& pull, const Comment& remark,
                                  const std::string& text) = 0;
  virtual ForgeResult<bool> resolve(const Subject& pull, const Comment& remark) = 0;

  // Setting the same status again is no error.
  virtual ForgeResult<Done> set_status(const Subject& pull, const CommitStatus& status) = 0;

  // Returns the latest result of each CI job and commit status. One that was cancelled or skipped,
  // or that is allowed to fail, counts as passed.
  virtual ForgeResult<std::vector<CiCheck>> checks(const RepositoryRef& repository,
                                                   const std::string& commit) = 0;
  virtual ForgeResult<std::string> check_log(const RepositoryRef& repository,
                                             const CiCheck& check) = 0;

  // Returns who has pushed the pull request's present head, if the forge tells.
  virtual ForgeResult<std::optional<Person>> pusher_of(const Item& pull) = 0;

  // Tells whether an address in a text is that of a file which was attached on this forge. Nothing
  // else is ever downloaded, and the token goes to no other host.
  virtual bool is_attachment(const std::string& address) const = 0;
  virtual ForgeResult<std::string> download(const Subject& subject, const std::string& address,
                                            Credentials credentials) = 0;

  // These two return the comment's id. The text is Markdown, and its first line is Troupe's mark,
  // which `thread` and events give back unchanged.
  virtual ForgeResult<std::string> add_comment(const Subject& subject, const std::string& text) = 0;
  virtual ForgeResult<std::string> edit_comment(const Subject& subject, const std::string& id,
                                                const std::string& text) = 0;

  // Finds the open pull request from this branch, or else the newest. A fork's branch never counts.
  virtual ForgeResult<std::optional<PullRequest>> find_pull(const RepositoryRef& repository,
                                                            const std::string& branch) = 0;
  virtual ForgeResult<PullRequest> open_pull(const RepositoryRef& repository,
                                             const NewPullRequest& order) = 0;

  // A pull request that was deleted is `absent`.
  virtual ForgeResult<PullRequest> pull(const RepositoryRef& repository, std::int64_t number) = 0;

  // Tries the token and its rights on these repositories, or on some that it can see if none is
  // given.
  virtual std::vector<Finding> check(const std::vector<std::string>& repositories) = 0;

  // Looks for rules that would refuse the push, and for a webhook that the forge has switched off.
  // It changes nothing.
  virtual std::vector<Finding> obstacles(const Rehearsal& rehearsal) = 0;
};

// These are the addresses through which a person signs in with OAuth.
struct OAuthEndpoints {
  std::string authorize;
  std::string token;
  std::string user;
  std::string scope;                   // This is the least that lets a token tell whose it is.
  std::string login_member = "login";  // The answer of `user` has the login under this name.
};

struct Driver {
  // These two do no I/O. `open` first checks the signature or secret, on the raw bytes and in
  // constant time.
  tl::expected<Envelope, Rejection> (*open)(const Headers& headers, std::string body,
                                            const std::string& secret, Instant now);
  tl::expected<ForgeEvent, Ignored> (*read)(std::string_view event, std::string_view payload);

  // Gives a polled event the names that its webhook has for `event` and `action`, and the form that
  // `complete` expects. Of polled events, only those with a comment are completed.
  ForgeEvent (*as_delivered)(ForgeEvent polled);

  // Secrets are read for each call, so that they can be replaced while the node runs.
  std::unique_ptr<Api> (*connect)(const Forge& settings);

  // Returns the words for a pull request's body that close the issue on a merge, or link to it.
  std::string (*closing_words)(const Subject& issue);

  std::size_t max_comment_bytes;
  std::size_t max_pull_body_bytes;
  // This long after a deed, `updates` and `timeline` show it, also if it left the item's time
  // alone.
  Duration lag;
  // Whether closing words take effect even inside code in a pull request's body.
  bool closes_from_code = false;
  // Whether a suggestion's fence must say how many lines it replaces, as in `suggestion:-2+0`.
  bool counts_suggested_lines = false;
  OAuthEndpoints (*oauth)(const Forge& settings) = nullptr;
};

const Driver& driver_of(ForgeType kind);

// A mark is an HTML comment on a line of its own, which begins so.
constexpr std::string_view mark_start = "<!-- troupe:";

// The body of each draft of Troupe's has these words, until Troupe has finished it.
constexpr std::string_view draft_notice = "This is a draft, since the work is not done";

}  // namespace troupe::forges
