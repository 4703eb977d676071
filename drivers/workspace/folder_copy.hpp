#pragma once

#include "drivers/posix/fd.hpp"
#include "drivers/workspace/manifest.hpp"

namespace troupe::layers {

// Returns the failure of a copy that is so large that waiting for space would not help.
inline tl::unexpected<Failure> copy_does_not_fit() {
  return fail(
      Fault::too_large,
      "the job's copy of its folder does not fit on the state's disk; make room there, as with "
      "`troupe prune`, or move `state` to a larger disk");
}

// FolderCopy makes a layer's view equal to the folder. The view may be one that an earlier job has
// worked in. No job can set an entry's ctime, so an entry that still matches the manifest was not
// touched.
class FolderCopy {
 public:
  // Takes over the request's cached copy, or begins an empty one. This creates the layer's `live`.
  static Result<FolderCopy> open(const LayerRequest& request, std::string conditions);

  // Returns the entry from the earlier manifest, or null if its copy is out of date. `intact` is
  // what `is_intact` said of its folder.
  [[nodiscard]] const Original* still_valid(const std::string& path, const Version& source,
                                            bool intact) const;

  // Whether the files in this folder of the copy are known to be untouched, without a stat of each.
  [[nodiscard]] bool is_intact(const std::string& folder) const;

  // Takes the folder's direct entries out of the earlier manifest. Those of its subfolders stay
  // there.
  std::vector<Entries::node_type> take_entries(const std::string& folder);

  // Each `put` returns the new entry's version. `bytes` are the contents, if they have been read.
  Result<Version> put_file(const std::string& path, const Version& source, const Fd& file,
                           const std::optional<std::string>& bytes);
  Result<Version> put_link(const std::string& path, const Version& source, const std::string& text);

  // A folder is opened before its entries are put, and closing removes those not in `wanted`.
  Result<Done> open_folder(const std::string& path);
  Result<Version> close_folder(const std::string& path, const Version& source, const Paths& wanted);

  // Writes the manifest, and returns once any change to the copy would get a later ctime.
  Result<Done> finish(const Entries& entries);

 private:
  explicit FolderCopy(const LayerRequest& request);

  Result<Done> make_room(std::int64_t bytes);
  Result<Version> stamp(const std::string& path, const Version& source);

  LayerFolder layer_;
  fs::path root_;
  Fd root_fd_;
  Manifest earlier_;
  bool was_cleaned_ = false;
  std::string conditions_;
  std::int64_t begun_at_ = 0;
  std::int64_t newest_ = 0;
  std::int64_t written_bytes_ = 0;
  std::int64_t written_entries_ = 0;
};

// Moves the view of a job that has ended to the cache. If that fails, the next run only takes
// longer. `touched` are all the files that the job has written, if those are known. They are
// deleted, which changes the ctime of each one's folder, so the next run need not check the files
// of any other folder.
void return_copy(const LayerFolder& layer, const fs::path& cache,
                 const std::optional<Paths>& touched);

}  // namespace troupe::layers
