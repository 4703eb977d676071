#include "drivers/repositories/commit_writer.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <sys/stat.h>

namespace troupe::repositories {

// The key is in memory alone, so no crash can leave it on a disk.
CommitWriter::CommitWriter(Draft& draft) : draft_(draft) {
  if (const auto& key = draft.order.committer.signing_key) {
    draft.git.then([&] {
      return memory_file(*key + '\n').map([&](Fd file) {
        key_ = std::move(file);
        ::fchmod(key_.get(), S_IRUSR);  // ssh-keygen refuses a key that others can read.
        return Done{};
      });
    });
  }
}

std::string CommitWriter::write_plain(const Commit& commit) {
  return write(commit, {"commit-tree"});
}

std::string CommitWriter::write_to_publish(Commit commit) {
  const auto& committer = draft_.order.committer;
  const auto signoff_by = [](const Author& author) {
    return fmt::format("Signed-off-by: {} <{}>", author.name, author.email);
  };
  const auto signoff = signoff_by(committer.author);
  boost::replace_all(commit.message, signoff_by(Committer{}.author),
                     signoff);  // The job signs off under the default name, which is replaced here.
  if (committer.signoff) {
    commit.message = draft_.git.run(
        {"interpret-trailers", "--no-divider", "--if-exists=addIfDifferent", "--trailer", signoff},
        {.input = commit.message});
  }
  if (!key_) {
    return write_plain(commit);
  }
  const auto key = fmt::format("user.signingKey=/proc/{}/fd/{}", ::getpid(), key_.get());
  return write(commit, {"-c", "gpg.format=ssh", "-c", key, "commit-tree", "-S"});
}

std::string CommitWriter::write(const Commit& commit, Words options) {
  const auto& author = draft_.order.committer.author;
  Words env;
  for (const auto& [role, time] :
       {std::pair("AUTHOR", commit.authored_at), std::pair("COMMITTER", commit.committed_at)}) {
    env.insert(env.end(), {fmt::format("GIT_{}_NAME={}", role, author.name),
                           fmt::format("GIT_{}_EMAIL={}", role, author.email),
                           fmt::format("GIT_{}_DATE=@{}", role,
                                       time.empty() ? draft_.record.time + " +0000" : time)});
  }
  for (const auto& parent : commit.parents) {
    options.insert(options.end(), {"-p", parent});
  }
  options.push_back(commit.tree);
  return draft_.git.line(options, {.input = commit.message, .env = env});
}

}  // namespace troupe::repositories
