#include "base/storage.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>

#include <cerrno>
#include <cstdint>

namespace judged {

KnownFile::KnownFile(std::filesystem::path path) : path_{std::move(path)} {
  if (struct stat status{}; ::stat(path_.c_str(), &status) == 0) identity_ = {status.st_dev, status.st_ino};
}

std::string KnownFile::loss() const {
  if (!identity_) return "";
  struct stat status {};
  if (::stat(path_.c_str(), &status) != 0)
    return errno == ENOENT || errno == ENOTDIR ? path_.string() + " has been deleted" : "";
  return identity_ == std::pair{status.st_dev, status.st_ino} ? "" : path_.string() + " has been replaced";
}

std::string disk_shortage(const std::filesystem::path& folder) {
  constexpr std::uint64_t ample_megabytes = 256;
  constexpr std::uint64_t ample_files = 1000;
  struct statvfs disk {};
  if (::statvfs(folder.c_str(), &disk) != 0) return "";
  const std::string start = "The disk of " + folder.string() + " is nearly full: it has ";
  // A file system without a limit on either gives a total of 0.
  if (const std::uint64_t free = disk.f_bavail * disk.f_frsize >> 20U;
      disk.f_blocks > 0 && free < ample_megabytes)
    return start + std::to_string(free) + " MB free.";
  if (disk.f_files > 0 && disk.f_favail < ample_files)
    return start + "room for " + std::to_string(disk.f_favail) + " more files.";
  return "";
}

}  // namespace judged
