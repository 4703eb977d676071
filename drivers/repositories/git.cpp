#include "drivers/repositories/git.hpp"

#include <algorithm>
#include <thread>

#include <fmt/format.h>
#include <sys/file.h>

#include "drivers/posix/files.hpp"
#include "drivers/posix/stopping.hpp"

namespace troupe::repositories {
namespace {

using namespace std::chrono_literals;

constexpr Duration patience = 30min;  // The first fetch of a large repository needs it.

Result<Done> wait_for(const Fd& lock, const fs::path& folder) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) {
      return system_failure("lock " + folder.string());
    }
    if (should_stop() || std::chrono::steady_clock::now() > deadline) {
      return fail(Fault::unavailable, "another git is still at work in " + folder.string());
    }
    std::this_thread::sleep_for(20ms);
  }
  return Done{};
}

Program command(const fs::path& git, const GitPlace& place) {
  Program program{.argv = {git},
                  // Without a HOME, curl would look up the user's to find a .netrc.
                  .env = {"GIT_DIR=" + place.git_dir.string(), "HOME=/nonexistent", "LC_ALL=C",
                          "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
                          "GIT_NO_REPLACE_OBJECTS=1"},
                  .cwd = place.work_tree.value_or(place.git_dir)};
  if (place.work_tree) {
    program.env.push_back("GIT_WORK_TREE=" + place.work_tree->string());
  }
  if (place.objects) {
    program.env.push_back("GIT_OBJECT_DIRECTORY=" + place.objects->string());
  }
  for (const char* setting :
       {"core.hooksPath=/dev/null", "core.fsmonitor=false", "core.fsync=committed",
        "core.logAllRefUpdates=false", "core.safecrlf=false", "protocol.allow=never"}) {
    program.argv.insert(program.argv.end(), {"-c", setting});
  }
  return program;
}

}  // namespace

void Git::lock(const fs::path& folder) {
  then([&] {
    return open_folder(folder).and_then([&](Fd opened) {
      lock_ = std::move(opened);
      return wait_for(lock_, folder);
    });
  });
}

void Git::init(const std::string& some_id) {
  run({"init", "--quiet", "--bare",
       "--template=", some_id.size() == 64 ? "--object-format=sha256" : "--object-format=sha1"});
}

Captured Git::attempt(const Words& arguments, const GitCall& call) {
  if (failure_) {
    return {.exit_code = -1};
  }
  auto program = command(program_, place_);
  program.argv.insert(program.argv.end(), arguments.begin(), arguments.end());
  program.env.insert(program.env.end(), call.env.begin(), call.env.end());
  const auto deadline = std::chrono::steady_clock::now() + patience;
  auto ran = capture(program, patience, call.input, call.max_output,
                     {.yields_to_stop = true, .lock = lock_.get()});
  if (ran) {
    return std::move(*ran);
  }
  if (ran.error().fault == Fault::conflict && std::chrono::steady_clock::now() < deadline) {
    refuse(fmt::format("git {} printed more than {} MB", arguments.front(), call.max_output >> 20));
  } else {
    fail({.message = ran.error().message});
  }
  return {.exit_code = -1};
}

std::string Git::run(const Words& arguments, const GitCall& call) {
  auto ran = attempt(arguments, call);
  if (ran.exit_code != 0) {
    fail_with(arguments, ran);
    return "";
  }
  return std::move(ran.output);
}

std::string Git::line(const Words& arguments, const GitCall& call) {
  const auto output = run(arguments, call);
  return output.substr(0, output.find('\n'));
}

bool Git::holds(const Words& arguments) {
  const auto ran = attempt(arguments);
  if (ran.exit_code > 1) {
    fail_with(arguments, ran);
  }
  return ran.exit_code == 0;
}

void Git::fail(ForgeError error) {
  if (!failure_) {
    failure_ = std::move(error);
  }
}

// git does not always say that the disk is full, so only what is known to last is final.
void Git::fail_with(const Words& arguments, const Captured& ran) {
  const bool lasting = ran.errors.find("invalid path") != std::string::npos ||
                       ran.errors.find("File name too long") != std::string::npos;
  fail({lasting ? ForgeError::Kind::refused : ForgeError::Kind::passing,
        fmt::format("git {} failed: {}", arguments.front(), ran.errors)});
}

Result<Done> limit_attributes(const fs::path& git_dir) {
  return make_folder(git_dir / "info").and_then([&](Done) {
    return write_file(git_dir / "info/attributes", "* -filter -ident -working-tree-encoding\n");
  });
}

GitCall with_paths(const Paths& paths) {
  GitCall call;
  for (const auto& path : paths) {
    call.input += path + '\0';
  }
  return call;
}

bool is_ref_name(std::string_view name) {
  const auto is_odd = [](unsigned char c) { return c <= ' ' || c == 0x7f; };
  const auto has = [&](std::string_view piece) { return name.find(piece) != std::string::npos; };
  return name.starts_with("refs/") && name.size() <= 1024 && std::ranges::none_of(name, is_odd) &&
         name.find_first_of("~^:?*[\\") == std::string::npos && !has("..") && !has("@{") &&
         !has("//") && !has("/.") && !has(".lock/") && !name.ends_with(".lock") &&
         !name.ends_with('/') && !name.ends_with('.');
}

}  // namespace troupe::repositories
