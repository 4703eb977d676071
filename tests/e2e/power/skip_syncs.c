// When preloaded, this library skips the syncs of each file whose path matches the regular
// expression in SKIPPED_SYNCS, and reports success.

#define _GNU_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static regex_t skipped;

__attribute__((constructor)) static void read_pattern(void) {
  const char* pattern = getenv("SKIPPED_SYNCS");
  if (pattern == NULL || regcomp(&skipped, pattern, REG_EXTENDED | REG_NOSUB) != 0) {
    abort();
  }
}

static int is_skipped(int fd) {
  char link[32];
  char path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  return readlink(link, path, sizeof path - 1) > 0 && regexec(&skipped, path, 0, NULL, 0) == 0;
}

int fsync(int fd) { return is_skipped(fd) ? 0 : (int)syscall(SYS_fsync, fd); }

int fdatasync(int fd) { return is_skipped(fd) ? 0 : (int)syscall(SYS_fdatasync, fd); }

int sync_file_range(int fd, off64_t start, off64_t size, unsigned flags) {
  return is_skipped(fd) ? 0 : (int)syscall(SYS_sync_file_range, fd, start, size, flags);
}
