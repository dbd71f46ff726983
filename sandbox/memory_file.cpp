#include "sandbox/memory_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <stdexcept>

#include "base/file.hpp"
#include "sandbox/wire.hpp"

namespace judged::sandbox {

MemoryFile::MemoryFile(Kind kind) : kind_{kind} {
  // MFD_EXEC and MFD_NOEXEC_SEAL. Linux 6.3 wants one of them, and older kernels refuse both.
  const unsigned intent = kind == Kind::executable ? 0x10U : 0x08U;
  constexpr unsigned flags = MFD_CLOEXEC | MFD_ALLOW_SEALING;
  fd_.reset(::memfd_create("judged", flags | intent));
  if (!fd_ && errno == EINVAL) fd_.reset(::memfd_create("judged", flags));
  if (!fd_)
    throw_errno(errno == EACCES ? "memfd_create (the sysctl vm.memfd_noexec must be below 2)"
                                : "memfd_create");
}

MemoryFile MemoryFile::sealed(std::string_view bytes) {
  MemoryFile file;
  file.append(bytes);
  file.seal();
  return file;
}

MemoryFile MemoryFile::sealed_copy(int source, Kind kind) {
  MemoryFile file{kind};
  copy_all(source, file.fd());
  file.seal();
  return file;
}

void MemoryFile::append(std::string_view bytes) const { write_all(fd(), bytes); }

void MemoryFile::append_entry(std::string_view name, int source) const {
  const wire::BundleEntry entry{name.size(), file_size(source)};
  append({reinterpret_cast<const char*>(&entry), sizeof entry});
  append(name);
  const Bytes before = size();
  copy_all(source, fd());
  if (size().count - before.count != entry.size)
    throw std::runtime_error{std::string{name} + " changed while it was read"};
}

void MemoryFile::seal() const {
  if (::fchmod(fd(), kind_ == Kind::executable ? 0555 : 0444) != 0 ||
      ::fcntl(fd(), F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) != 0) {
    throw_errno("seal a memory file");
  }
}

Fd MemoryFile::reopen() const { return open_file(descriptor_path(fd())); }

Bytes MemoryFile::size() const { return {file_size(fd())}; }

std::map<std::string, std::string> files_in_bundle(int bundle) {
  const std::string bytes = read_all(open_file(descriptor_path(bundle)).get());
  std::map<std::string, std::string> files;
  for (std::size_t at = 0; at < bytes.size();) {
    wire::BundleEntry entry;
    at += bytes.copy(reinterpret_cast<char*>(&entry), sizeof entry, at);
    const std::string name = bytes.substr(at, entry.name_size);
    if (!name.ends_with('/')) files[name] = bytes.substr(at + entry.name_size, entry.size);
    at += entry.name_size + entry.size;
  }
  return files;
}

}  // namespace judged::sandbox
