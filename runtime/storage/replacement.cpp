#include "runtime/storage/replacement.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "parac/device.h"
#include "runtime/storage/checksum.h"

namespace parac::storage {

namespace fs = std::filesystem;

namespace {

constexpr int draft_flags = O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
// So many of a series are looked at for leftovers, even if the first is free.
constexpr int usual_drafts = 8;

bool is_at(const Descriptor& file, const fs::path& path) {
  struct stat named = {};
  return lstat(path.c_str(), &named) == 0 && file.is_same_file(named);
}

// Where the file system has no locks, nothing can be known to be abandoned.
void clear_if_abandoned(const fs::path& draft) {
  const Descriptor file(open(draft.c_str(), draft_flags));
  if (file && flock(file.number(), LOCK_EX | LOCK_NB) == 0 && is_at(file, draft))
    unlink(draft.c_str());
}

}  // namespace

fs::path destination_of(const std::string& name) {
  try {
    fs::path path = name;
    // `exists` throws if the links form a loop.
    while (!fs::exists(path) && fs::is_symlink(path))
      path = path.parent_path() / fs::read_symlink(path);
    return fs::weakly_canonical(fs::absolute(path));
  } catch (const fs::filesystem_error& error) {
    fail_on_file("open", name, error.code().value());
  }
}

Replacement::Replacement(std::string name)
    : name_(std::move(name)), destination_(destination_of(name_)) {
  struct stat old = {};
  const bool existed = stat(destination_.c_str(), &old) == 0;
  if (existed && !S_ISREG(old.st_mode))
    fail(PARAC_FILE_ERROR, "cannot write %s: it is no regular file", name_.c_str());
  if (existed && access(destination_.c_str(), W_OK) != 0) fail_on_file("write", name_, errno);
  // A name may have no room to grow.
  const std::string stem = ".parac-" + Checksum(destination_.filename().string()).text() + "-";
  for (int number = 0; !claim_ || number < usual_drafts; ++number) {
    const fs::path draft =
        destination_.parent_path() / (stem + std::to_string(number) + ".partial");
    clear_if_abandoned(draft);
    if (!claim_) try_to_claim(draft);
  }
  if (!existed) return;
  old_mode_ = old.st_mode & 0777;
  // Only a member of the group may keep it, and only root the owner.
  [[maybe_unused]] const bool is_kept = fchown(claim_.number(), old.st_uid, old.st_gid) == 0 ||
                                        fchown(claim_.number(), -1, old.st_gid) == 0;
  fchmod(claim_.number(), *old_mode_ | S_IWUSR);
}

void Replacement::try_to_claim(const fs::path& draft) {
  Descriptor file(open(draft.c_str(), draft_flags | O_CREAT | O_EXCL, 0666));
  if (!file && errno == EEXIST) return;
  if (!file) fail_on_file("write", name_, errno);
  // Until it is locked, another writer may take it for a leftover.
  const bool is_contested = flock(file.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (is_contested || !is_at(file, draft)) return;
  draft_ = draft;
  claim_ = std::move(file);
}

Replacement::~Replacement() {
  if (is_at(claim_, draft_)) unlink(draft_.c_str());
}

void Replacement::commit() {
  if (old_mode_) fchmod(claim_.number(), *old_mode_);
  if (fsync(claim_.number()) != 0) fail_on_file("write", name_, errno);
  if (!is_at(claim_, draft_))
    fail(PARAC_FILE_ERROR, "cannot write %s: something has removed its draft", name_.c_str());
  if (rename(draft_.c_str(), destination_.c_str()) != 0) fail_on_file("write", name_, errno);
  const Descriptor folder(open(destination_.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  // EINVAL is from a file system whose folders need no flush.
  if (!folder || (fsync(folder.number()) != 0 && errno != EINVAL))
    fail_on_file("flush the folder of", name_, errno);
}

}  // namespace parac::storage
