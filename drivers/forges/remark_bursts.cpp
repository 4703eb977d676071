#include "drivers/forges/remark_bursts.hpp"

#include <chrono>
#include <cstddef>
#include <map>
#include <utility>

#include "drivers/forges/field.hpp"
#include "drivers/forges/forge.hpp"

namespace troupe::forges {
namespace {

// Returns, for each comment, the index of its burst's last comment.
std::vector<std::size_t> burst_ends(const std::vector<Comment>& thread, Duration gap) {
  struct Follower {
    std::optional<Instant> time;
    std::size_t end = 0;
  };
  std::map<std::pair<std::string, bool>, Follower> followers;
  std::vector<std::size_t> ends(thread.size());
  for (auto index = thread.size(); index-- > 0;) {
    const auto& comment = thread[index];
    const auto time = parse_time(comment.created_at);
    auto& follower = followers[{comment.author.id, comment.body.starts_with(mark_start)}];
    ends[index] = time && follower.time && *follower.time - *time <= gap ? follower.end : index;
    follower = {time, ends[index]};
  }
  return ends;
}

}  // namespace

std::vector<Comment> with_bursts_as_reviews(std::vector<Comment> thread, Duration gap) {
  const auto ends = burst_ends(thread, gap);
  for (std::size_t index = 0; index < thread.size(); ++index) {
    if (auto& place = thread[index].place) {
      place->review = thread[ends[index]].id;
    }
  }
  return thread;
}

std::optional<Review> burst_around(const std::vector<Comment>& thread,
                                   const std::string& comment_id, Duration gap) {
  const auto ends = burst_ends(thread, gap);
  std::size_t member = 0;
  while (member < thread.size() && thread[member].id != comment_id) {
    ++member;
  }
  if (member == thread.size()) {
    return std::nullopt;
  }
  const auto& last = thread[ends[member]];
  Review burst{
      .id = last.id, .state = "commented", .author = last.author, .submitted_at = last.created_at};
  for (std::size_t index = 0; index < thread.size(); ++index) {
    if (ends[index] == ends[member] && thread[index].place) {
      burst.remarks.push_back(thread[index]);
    } else if (ends[index] == ends[member]) {
      burst.body.append(burst.body.empty() ? "" : "\n\n").append(thread[index].body);
    }
  }
  return burst.remarks.empty() ? std::nullopt : std::optional(std::move(burst));
}

// A forge whose clock is far ahead must not keep a run waiting.
bool may_grow(const Review& burst, Instant now, Duration gap) {
  const auto end = parse_time(burst.submitted_at);
  return end && std::chrono::abs(now - *end) <= gap;
}

}  // namespace troupe::forges
