#include "actors/checkout/forge_files.hpp"

#include <algorithm>
#include <ranges>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>
#include <sys/stat.h>

#include "actors/checkout/forge_event.hpp"
#include "actors/checkout/references.hpp"
#include "drivers/actions/action_file.hpp"
#include "drivers/git/diff_lines.hpp"
#include "drivers/repositories/repositories.hpp"
#include "drivers/state/checkout_folder.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_images = 20;
constexpr std::size_t max_image_bytes = 10UL << 20;
constexpr std::size_t max_logs = 20;
constexpr std::size_t max_log_bytes = 256UL << 10;
constexpr std::size_t max_quoted_log_bytes = 4UL << 10;
constexpr std::size_t max_open_items = 300;
constexpr std::size_t max_closed_items = 100;

std::string last_bytes(const std::string& text, std::size_t bytes) {
  return text.substr(text.size() - std::min(text.size(), bytes));
}

// Like a stream, this class keeps its first error, and asks nothing more after it.
class FactGatherer {
 public:
  FactGatherer(const Assignment& job, forges::Api& api, const Host& host, const Config& config)
      : job_(job), api_(api), host_(host), config_(config) {}

  ForgeResult<ForgeFacts> gather(std::optional<Item> subject, const std::string& commit) && {
    facts_.subject = std::move(subject);
    if (const auto& about = job_.spec.about) {
      read_thread(about->subject);
      if (about->subject.kind == SubjectKind::pull_request) {
        read_pull(about->subject, commit);
      }
      fetch_images(*about);
    }
    fetch_logs();
    std::ranges::for_each(hosted_.context, [&](SubjectKind kind) { write_list(kind); });
    write_action_checker();
    return error_ ? ForgeResult<ForgeFacts>(tl::unexpect, *error_) : std::move(facts_);
  }

 private:
  enum class Need : std::uint8_t { worth_waiting_for, optional };

  // An image or a log may be one that the forge fails on each time, so those get a second try at
  // once, and only a rate limit is waited out for them.
  template <class Ask>
  auto ask(const std::string& what, Ask call, Need need = Need::worth_waiting_for) {
    std::optional<typename std::invoke_result_t<Ask>::value_type> value;
    if (error_) {
      return value;
    }
    auto answer = call();
    if (!answer && need == Need::optional && answer.error().kind == ForgeError::Kind::transient) {
      answer = call();
    }
    if (answer) {
      value = std::move(*answer);
    } else if (answer.error().kind == ForgeError::Kind::transient &&
               (need == Need::worth_waiting_for || answer.error().retry_after)) {
      error_ = answer.error();
    } else {
      facts_.gaps.push_back(
          fmt::format("{} could not be fetched: {}.", what, answer.error().message));
    }
    return value;
  }

  std::string write(const std::string& name, const std::string& bytes) {
    const auto file = checkout_.forge_files() / name;
    const auto written = layers::make_folders(file.parent_path()).and_then([&](Done) {
      return layers::write_whole(file, [&](int fd) { return write_all(fd, bytes); });
    });
    if (!written) {
      error_ = {.message = written.error().message};
    }
    return forge_files_as_seen(config_, job_.lineage.root) / name;
  }

  void read_thread(const Subject& subject) {
    facts_.thread = api_.thread(subject);
    if (!facts_.thread && facts_.thread.error().kind == ForgeError::Kind::transient) {
      error_ = facts_.thread.error();
    }
  }

  void read_pull(const Subject& pull, const std::string& commit) {
    facts_.reviews =
        ask("The reviews", [&] { return api_.reviews(pull); }).value_or(facts_.reviews);
    const auto git = host_.find_executable("git", "/").value_or("git");
    if (const auto diff = ask(
            "The diff", [&] { return repositories::pull_diff(git, checkout_.work(), commit); },
            Need::optional)) {
      facts_.diff_file = write("pull-request.diff", diff->text);
      add_hunks(DiffLines(diff->text));
    }
    if (const auto number = facts_.subject ? issue_named_in(facts_.subject->body) : std::nullopt) {
      const auto issue = api_.issue_in(hosted_.repository, *number);
      facts_.issue = ask("Its issue", [&] { return api_.item(issue); });
      if (facts_.issue) {
        facts_.issue_thread = ask("Its issue's thread", [&] {
                                return api_.thread(issue);
                              }).value_or(facts_.issue_thread);
      }
    }
  }

  void add_hunks(const DiffLines& diff) {
    for (auto& comment : facts_.thread ? std::span(*facts_.thread) : std::span<Comment>()) {
      if (auto& place = comment.place; place && place->hunk.empty() && !place->is_on_old_side) {
        place->hunk = diff.find(place->path, place->line).value_or(DiffLines::Line{}).hunk;
      }
    }
  }

  // A text can name an attachment of any repository that the token can read. So the token is used
  // only for a private repository, and for a stranger only if the forge lists the file as the
  // thread's.
  void fetch_images(const RunSubject& about) {
    auto links = links_in(facts_);
    std::erase_if(links, [&](const Link& link) { return !api_.is_attachment(link.address); });
    const auto details = links.empty()
                             ? std::nullopt
                             : ask("The images", [&] { return api_.details(hosted_.repository); });
    if (details && links.size() > max_images) {
      facts_.gaps.emplace_back("Only the first 20 attachments were fetched.");
    }
    for (const auto& link : std::views::take(links, details ? max_images : 0)) {
      const bool is_private = details->visibility != forges::Visibility::everyone;
      const auto credentials = is_private && (link.is_listed || !about.for_stranger)
                                   ? forges::Credentials::token
                                   : forges::Credentials::none;
      const auto bytes = ask(
          link.address, [&] { return api_.download(about.subject, link.address, credentials); },
          Need::optional);
      const auto ending =
          bytes && bytes->size() <= max_image_bytes ? image_ending(*bytes) : std::nullopt;
      if (ending) {
        const auto name = fmt::format("images/{}.{}", facts_.images.size() + 1, *ending);
        facts_.images[link.address] = write(name, *bytes);
      } else if (bytes) {
        facts_.gaps.push_back(link.address +
                              " is no PNG, JPEG, GIF or WebP image of up to 10 MiB.");
      }
    }
  }

  void fetch_logs() {
    const auto& events = job_.forge_context->events;
    const auto latest = std::ranges::find_if(
        events.rbegin(), events.rend(),
        [](const FiredEvent& fired) { return !fired.event.failed_checks.empty(); });
    for (const auto& check :
         latest == events.rend() ? std::vector<CiCheck>() : latest->event.failed_checks) {
      auto& failed = facts_.failed_checks.emplace_back(FailedCheck{check});
      const auto number = facts_.failed_checks.size();
      const auto log =
          check.log_id.empty() || number > max_logs
              ? std::nullopt
              : ask(
                    "The log of " + check.name,
                    [&] { return api_.check_log(hosted_.repository, check); }, Need::optional);
      if (log) {
        failed.log_end = last_bytes(*log, max_quoted_log_bytes);
        failed.log_file = write(fmt::format("ci/{}.log", number), last_bytes(*log, max_log_bytes));
      }
    }
  }

  void write_list(SubjectKind kind) {
    const std::string name = kind == SubjectKind::issue ? "issues.json" : "pull-requests.json";
    const auto open =
        ask(name, [&] { return api_.items(hosted_.repository, {kind, true, max_open_items}); });
    const auto closed =
        ask(name, [&] { return api_.items(hosted_.repository, {kind, false, max_closed_items}); });
    if (open && closed) {
      facts_.lists[kind] = write(name, list_text(*open, *closed));
    }
  }

  void write_action_checker() {
    auto rights = action_rights(job_.spec);
    if (facts_.thread) {
      auto& ids = rights.comment_ids.emplace();
      std::ranges::transform(*facts_.thread, std::back_inserter(ids), &Comment::id);
      std::ranges::transform(facts_.reviews, std::back_inserter(ids), &Review::id);
    }
    const auto quoted = [](const std::string& word) {
      return '\'' + boost::replace_all_copy(word, "'", "'\\''") + '\'';
    };
    const auto rights_file = write("allowed-actions.json", encode_rights(rights));
    write(action_checker_name,
          fmt::format("#!/bin/sh\nexec {} {} {} \"$@\"\n", quoted(host_.runner()),
                      check_action_option, quoted(rights_file)));
    ::chmod((checkout_.forge_files() / action_checker_name).c_str(), 0755);
  }

  const Assignment& job_;
  forges::Api& api_;
  const Host& host_;
  const Config& config_;
  const HostedRepository& hosted_ = job_.spec.hosted.value();
  CheckoutFolder checkout_{config_.state, job_.lineage.root};
  ForgeFacts facts_;
  std::optional<ForgeError> error_;
};

}  // namespace

fs::path forge_files_as_seen(const Config& config, const RunId& root) {
  return config.sandbox == Sandbox::none ? CheckoutFolder(config.state, root).forge_files()
                                         : "/job/forge";
}

ForgeResult<ForgeFacts> gather_forge_facts(const Assignment& job, std::optional<Item> subject,
                                           const std::string& commit, forges::Api& api,
                                           const Host& host, const Config& config) {
  return FactGatherer(job, api, host, config).gather(std::move(subject), commit);
}

}  // namespace troupe
