#include "sandbox/keeper/files.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdio>

#include "sandbox/keeper/folder.hpp"
#include "sandbox/keeper/path.hpp"

namespace judged::sandbox::keeper {
namespace {

// The bytes go from file to file without passing through this process's memory.
bool copy_bytes(int target, int source, off_t& offset, std::uint64_t size) {
  for (ssize_t sent = 0; size > 0; size -= static_cast<std::uint64_t>(sent)) {
    if ((sent = ::sendfile(target, source, &offset, size)) <= 0) return false;
  }
  return true;
}

bool copy_file(const char* name, mode_t mode, int source, off_t& offset, std::uint64_t size) {
  const Fd copy{::open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)};
  return copy && copy_bytes(copy.get(), source, offset, size);
}

bool place_file(const char* name, int source) {
  struct stat status {};
  off_t offset = 0;
  return ::fstat(source, &status) == 0 &&
         copy_file(name, 0444, source, offset, static_cast<std::uint64_t>(status.st_size));
}

// Nothing untrusted has run yet, so there is no link to follow.
bool unpack(int bundle) {
  wire::BundleEntry entry;
  for (off_t offset = 0; ::pread(bundle, &entry, sizeof entry, offset) == sizeof entry;) {
    std::array<char, 4096> name{};
    if (entry.name_size >= name.size() ||
        ::pread(bundle, name.data(), entry.name_size, offset + static_cast<off_t>(sizeof entry)) <= 0)
      return false;
    offset += static_cast<off_t>(sizeof entry + entry.name_size);
    for (char& letter : std::span{name}.first(entry.name_size)) {
      if (letter != '/') continue;
      letter = '\0';
      ::mkdir(name.data(), 0777);
      letter = '/';
    }
    if (std::string_view{name.data()}.ends_with('/')) continue;
    if (!copy_file(name.data(), 0666, bundle, offset, entry.size)) return false;
  }
  return true;
}

// Every process of the run has died, so nothing changes under it.
class Packer {
 public:
  Packer(int bundle, wire::Start& start) : bundle_{bundle}, start_{start}, room_{start.limits.memory.count} {}

  // `path_` starts with the folder's name and a slash, `length` bytes in all.
  bool pack_folder(std::size_t length, int depth) {
    const Fd folder{::open(length == 0 ? "." : path_.data(), O_DIRECTORY | O_CLOEXEC)};
    bool packed = folder && depth < max_depth;
    for_each_entry(folder.get(), [&](const dirent64& entry) {
      const std::string_view name = entry.d_name;
      const bool is_folder = entry.d_type == DT_DIR && name != "." && name != "..";
      if (!packed || (!is_folder && entry.d_type != DT_REG)) return;
      const auto end =
          length + static_cast<std::size_t>(std::snprintf(&path_[length], path_.size() - length,
                                                          is_folder ? "%s/" : "%s", entry.d_name));
      packed = is_folder ? add_entry(end, 0) && pack_folder(end, depth + 1) : pack_file(end);
    });
    return packed;
  }

 private:
  static constexpr int max_depth = 15;  // so many of the longest names fit

  bool add_entry(std::size_t length, std::uint64_t size) {
    const wire::BundleEntry entry{length, size};
    return ::write(bundle_, &entry, sizeof entry) == sizeof entry &&
           ::write(bundle_, path_.data(), length) == static_cast<ssize_t>(length);
  }

  bool pack_file(std::size_t length) {
    const auto is_this = [&](const char* name) {
      return name != nullptr && std::string_view{name} == path_.data();
    };
    if (std::ranges::any_of(start_.pack_all_but.pointers(), is_this) ||
        std::ranges::any_of(start_.place.pointers(), is_this))
      return true;
    const Fd file = open_left_file(path_.data(), -1);
    struct stat status {};
    if (::fstat(file.get(), &status) != 0 || static_cast<std::uint64_t>(status.st_size) > room_) return false;
    const auto size = static_cast<std::uint64_t>(status.st_size);
    room_ -= size;
    off_t offset = 0;
    return add_entry(length, size) && copy_bytes(bundle_, file.get(), offset, size);
  }

  int bundle_;
  wire::Start& start_;
  std::uint64_t room_;
  std::array<char, 4096> path_{};
};

// Init keeps a regular file under the program's number, for a program that may not open it again.
bool link_lent_file(const char* name, int file, int number) {
  const bool is_pipe = ::lseek(file, 0, SEEK_CUR) < 0;
  return (is_pipe || ::dup3(file, number, O_CLOEXEC) == number) &&
         ::symlink(path_of_own(number).c_str(), name) == 0;
}

}  // namespace

void furnish_workspace(const Channel& daemon, wire::Start& start, wire::Descriptors& descriptors) {
  const auto take_last = [&] { return Fd{descriptors.numbers[--descriptors.count]}; };
  if (start.has_bundle) daemon.must(unpack(take_last().get()), "copy a folder into the sandbox");
  const auto placed = start.place.pointers();
  for (std::size_t i = start.place.count; i-- > 0;)
    daemon.must(place_file(placed[i], take_last().get()), "copy a file into the sandbox");
  const auto lent = start.lend.pointers();
  for (std::size_t i = 0; i < start.lend.count; ++i) {
    const int file = descriptors.numbers[descriptors.count - start.lend.count + i];
    daemon.must(link_lent_file(lent[i], file, wire::first_lent_descriptor + static_cast<int>(i)),
                "link a lent file");
  }
}

Fd open_left_file(const char* name, int tmp) {
  open_how how{.flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC, .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
  const std::string_view scratch = "/tmp/";
  const bool in_scratch = std::string_view{name}.starts_with(scratch);
  const char* within = name + (in_scratch ? scratch.size() : 0);
  Fd file{static_cast<int>(::syscall(SYS_openat2, in_scratch ? tmp : AT_FDCWD, within, &how, sizeof how))};
  struct stat status {};
  return file && ::fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) ? std::move(file) : Fd{};
}

Fd pack_workspace(wire::Start& start) {
  Fd bundle{::memfd_create("judged", MFD_CLOEXEC)};
  return bundle && Packer{bundle.get(), start}.pack_folder(0, 0) ? std::move(bundle) : Fd{};
}

}  // namespace judged::sandbox::keeper
