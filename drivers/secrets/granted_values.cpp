#include "drivers/secrets/granted_values.hpp"

#include <algorithm>
#include <limits>
#include <sstream>

#include <boost/crc.hpp>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "drivers/posix/fd.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_values = 256;

// Commands whose names collide share their values, which does no harm.
std::string object_name(const SecretRef& command) {
  auto words = command.cwd.string() + '\0' + command.name;
  for (const auto& argument : command.arguments) {
    words.append(1, '\0').append(argument);
  }
  boost::crc_32_type checksum;
  checksum.process_bytes(words.data(), words.size());
  return "/troupe-" + std::to_string(::geteuid()) + '-' + std::to_string(checksum.checksum());
}

// Any user can make an object of this name, so only one that this user owns is used.
Fd open_locked(const SecretRef& command, int flags) {
  Fd object(::shm_open(object_name(command).c_str(), flags, 0600));
  struct stat facts{};
  const bool is_own = object && ::fstat(object.get(), &facts) == 0 && facts.st_uid == ::geteuid();
  return is_own && ::flock(object.get(), LOCK_EX) == 0 ? std::move(object) : Fd();
}

std::vector<std::string> values_in(const Fd& object) {
  std::istringstream text(read_up_to(object.get(), std::numeric_limits<std::size_t>::max()));
  std::vector<std::string> values;
  for (std::string value; std::getline(text, value, '\0');) {
    values.push_back(value);
  }
  return values;
}

}  // namespace

bool remember_granted(const SecretRef& command, const std::string& value) {
  const auto object = open_locked(command, O_RDWR | O_CREAT);
  if (!object) {
    return false;
  }
  auto values = values_in(object);
  std::erase(values, value);
  values.insert(values.begin(), value);
  values.resize(std::min(values.size(), max_values));
  std::string text;
  for (const auto& each : values) {
    text.append(each).push_back('\0');
  }
  return ::lseek(object.get(), 0, SEEK_SET) == 0 && write_all(object.get(), text) &&
         ::ftruncate(object.get(), static_cast<off_t>(text.size())) == 0;
}

std::vector<std::string> granted_values(const SecretRef& command) {
  const auto object = open_locked(command, O_RDONLY);
  return object ? values_in(object) : std::vector<std::string>();
}

}  // namespace troupe
