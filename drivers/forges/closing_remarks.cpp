#include "drivers/forges/closing_remarks.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <string>

#include "drivers/forges/field.hpp"
#include "drivers/forges/rest.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges {
namespace {

constexpr std::size_t max_remarks = 10;
constexpr std::size_t max_remark_bytes = 4096;
constexpr std::size_t max_remark_authors = 30;

// The token may be lent by a person, so Troupe's own comments are known by their mark alone.
bool may_be_a_remark(const Comment& comment) {
  const auto body = reading::trim(comment.body);
  return !comment.author.id.empty() && !comment.author.is_bot && !body.empty() &&
         !body.starts_with(mark_start);
}

ForgeResult<std::vector<Comment>> candidates_newest_first(Api& api, const Subject& pull) {
  auto comments = api.thread(pull);
  if (!comments) {
    return comments;
  }
  auto reviews = api.reviews(pull);
  if (!reviews) {
    return failure_of(reviews);
  }
  for (const auto& review : *reviews) {
    comments->push_back({review.id, review.author, review.body, review.submitted_at});
  }
  std::erase_if(*comments, [](const Comment& comment) { return !may_be_a_remark(comment); });
  std::ranges::stable_sort(*comments, {},
                           [](const Comment& comment) { return parse_time(comment.created_at); });
  std::ranges::reverse(*comments);
  return comments;
}

// A lookup that the forge refuses for one person must not hide what the others said.
ForgeResult<bool> is_human_writer(Api& api, const Subject& pull, const Person& person) {
  auto may_write = api.may_trigger(pull, person);
  if (!may_write && may_write.error().kind == ForgeError::Kind::refused) {
    return false;
  }
  if (!may_write || !*may_write) {
    return may_write;
  }
  return api.is_bot(person).map([](bool bot) { return !bot; });
}

}  // namespace

ForgeResult<std::vector<Comment>> closing_remarks(Api& api, const RepositoryRef& repository,
                                                  std::int64_t number) {
  const Subject pull{repository, SubjectKind::pull_request, number};
  auto candidates = candidates_newest_first(api, pull);
  if (!candidates) {
    return candidates;
  }
  std::map<std::string, bool> is_writer;
  std::vector<Comment> remarks;
  for (auto& comment : *candidates) {
    if (!is_writer.contains(comment.author.id) && is_writer.size() < max_remark_authors) {
      const auto answer = is_human_writer(api, pull, comment.author);
      if (!answer) {
        return tl::make_unexpected(answer.error());
      }
      is_writer[comment.author.id] = *answer;
    }
    if (const auto known = is_writer.find(comment.author.id);
        known != is_writer.end() && known->second) {
      comment.body = cut_to(std::move(comment.body), max_remark_bytes);
      remarks.push_back(std::move(comment));
    }
    if (remarks.size() == max_remarks) {
      break;
    }
  }
  std::ranges::reverse(remarks);
  return remarks;
}

}  // namespace troupe::forges
