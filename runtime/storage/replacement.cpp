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
  const std::string digest = Checksum(destination_.filename().string()).text();
  draft_ = destination_.parent_path() / (".parac-" + digest + ".partial");
  while (!try_to_claim()) {
  }
  if (existed) fchmod(claim_.number(), (old.st_mode & 0777) | S_IWUSR);
}

bool Replacement::try_to_claim() {
  constexpr int flags = O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  claim_ = Descriptor(open(draft_.c_str(), flags | O_CREAT | O_EXCL, 0666));
  const bool is_new = static_cast<bool>(claim_);
  if (!is_new) {
    if (errno != EEXIST) fail_on_file("write", name_, errno);
    claim_ = Descriptor(open(draft_.c_str(), flags));
    if (!claim_ && errno == ENOENT) return false;
    if (!claim_) fail_on_file("clear away", draft_, errno);
  }
  while (flock(claim_.number(), LOCK_EX) != 0 && errno == EINTR) {
  }
  // While we waited, its owner may have committed it, or another writer cleared it away.
  struct stat named = {};
  if (lstat(draft_.c_str(), &named) != 0 || !claim_.is_same_file(named)) return false;
  if (!is_new && unlink(draft_.c_str()) != 0) fail_on_file("clear away", draft_, errno);
  return is_new;
}

Replacement::~Replacement() {
  if (!is_committed_) unlink(draft_.c_str());
  // A forked child may share the descriptor.
  flock(claim_.number(), LOCK_UN);
}

void Replacement::commit() {
  if (fsync(claim_.number()) != 0 || rename(draft_.c_str(), destination_.c_str()) != 0)
    fail_on_file("write", name_, errno);
  is_committed_ = true;
  const Descriptor folder(open(destination_.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  // EINVAL is from a file system whose folders need no flush.
  if (!folder || (fsync(folder.number()) != 0 && errno != EINVAL))
    fail_on_file("flush the folder of", name_, errno);
}

}  // namespace parac::storage
