#include "messages/forge.hpp"

#include <algorithm>
#include <array>

namespace troupe {

std::span<const Named<ForgeType>> names(ForgeType /*tag*/) {
  static constexpr auto table = [] {
    std::uint8_t next = 0;
#define FORGE(folder, name) Named<ForgeType>{ForgeType{next++}, name},
    return std::array{
#include "builtin_forges.inc"
    };
#undef FORGE
  }();
  return table;
}

ForgeEvent about_item(ForgeEvent event, const Item& item) {
  event.subject = item.subject;
  event.title = item.title;
  event.body = item.body;
  event.url = item.url;
  event.labels = item.labels;
  event.head = item.head;
  event.is_draft = item.is_draft;
  return event;
}

std::string subject_key(const ForgeName& forge, const Subject& subject) {
  auto name = subject.repository.full_name;
  std::ranges::replace(name, '/', ':');
  return forge.text + ':' + name + ':' + std::string(name_of(subject.kind)) + ':' +
         std::to_string(subject.number);
}

}  // namespace troupe
