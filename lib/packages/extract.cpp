#include "packages/extract.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include "base/file.hpp"
#include "base/text.hpp"
#include "packages/archive_handle.hpp"
#include "packages/encoding.hpp"
#include "packages/interruption.hpp"
#include "protocol/refusal.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

// Chinese Windows writes names in GBK, where a character's second byte may look like a backslash.
std::string decoded_entry_name(const std::string& name) {
  return as_utf8(name, "UTF-8") ? name : as_utf8(name, "GBK").value_or(name);
}

class PackageArchive {
 public:
  PackageArchive(const fs::path& file, std::string name) : name_{std::move(name)}, file_{open_file(file)} {
    for (const auto support :
         {archive_read_support_format_zip_seekable, archive_read_support_format_tar,
          archive_read_support_format_rar, archive_read_support_format_rar5, archive_read_support_format_7zip,
          archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_zstd}) {
      support(handle_.get());
    }
    if (archive_read_open_fd(handle_.get(), file_.get(), 1 << 16) != ARCHIVE_OK) unreadable();
  }

  // Refuses what declares too much before anything is written. A compressed tar has no index to ask.
  void survey(Allowance allowance) {
    if (archive_filter_code(handle_.get(), 0) != ARCHIVE_FILTER_NONE) return;
    while (archive_entry* entry = next()) allowance.take_file(declared_size(entry));
  }

  void extract(const fs::path& folder, Allowance& allowance) {
    std::map<fs::path, fs::path> links;
    while (archive_entry* entry = next()) {
      const fs::path path = inner_path(archive_entry_pathname(entry));
      const auto type = archive_entry_filetype(entry);
      allowance.take_file(declared_size(entry));
      make_folders(folder, type == AE_IFDIR ? path : path.parent_path(), allowance);
      if (type == AE_IFDIR) continue;
      if (fs::exists(folder / path) || links.contains(path)) refuse(path, "is there twice");
      if (const char* original = archive_entry_hardlink(entry)) {
        const fs::path target = folder / inner_path(original);
        if (!fs::is_regular_file(target)) refuse(path, "is a hard link to no file in it");
        fs::create_hard_link(target, folder / path);
      } else if (const char* target = archive_entry_symlink(entry)) {
        if (leaves_folder(path.parent_path() / target)) refuse(path, "is a link that leads outside");
        links[path] = target;
      } else if (type == AE_IFREG) {
        write(folder / path, declared_size(entry), allowance);
      } else {
        refuse(path, "is a special file");
      }
    }
    // Links come last, so nothing is ever written through one. Package checks where a chain of them ends.
    for (const auto& [path, target] : links) {
      if (fs::exists(folder / path)) refuse(path, "is both a link and a folder");
    }
    for (const auto& [path, target] : links) fs::create_symlink(target, folder / path);
  }

 private:
  static std::uint64_t declared_size(archive_entry* entry) {
    return static_cast<std::uint64_t>(archive_entry_size(entry));
  }

  static bool leaves_folder(const fs::path& path) {
    return path.is_absolute() || (path.lexically_normal() / "").native().starts_with("../");
  }

  archive_entry* next() {
    check_for_stop();
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(handle_.get(), &entry);
    if (status < ARCHIVE_WARN) unreadable();
    return status == ARCHIVE_EOF ? nullptr : entry;
  }

  fs::path inner_path(const char* name) const {
    if (name == nullptr) refuse("?", "has a name that is not in the encoding that it claims");
    const fs::path path = replace_all(decoded_entry_name(name), "\\", "/");
    if (path.is_absolute() || std::find(path.begin(), path.end(), "..") != path.end())
      refuse(path, "leads outside");
    if (std::distance(path.begin(), path.end()) > 64) refuse(path, "lies more than 64 folders deep");
    return path.lexically_normal();
  }

  void make_folders(fs::path folder, const fs::path& path, Allowance& allowance) const {
    for (const fs::path& part : path) {
      folder /= part;
      if (fs::is_regular_file(folder)) refuse(path, "is both a file and a folder");
      if (fs::create_directory(folder)) allowance.take_file(0);
    }
  }

  void write(const fs::path& path, std::uint64_t paid_for, Allowance& allowance) {
    const Fd file = open_file(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    std::array<char, 1 << 16> buffer;
    while (const la_ssize_t count = archive_read_data(handle_.get(), buffer.data(), buffer.size())) {
      if (count < 0) unreadable();
      check_for_stop();
      const auto bytes = static_cast<std::size_t>(count);
      const std::uint64_t covered = std::min<std::uint64_t>(bytes, paid_for);
      paid_for -= covered;
      allowance.take(bytes - covered);
      write_all(file.get(), {buffer.data(), bytes});
    }
  }

  [[noreturn]] void refuse(const fs::path& path, const std::string& fault) const {
    throw protocol::Refusal{"bad_archive", in_quotes(path.native()) + " in " + name_ + " " + fault +
                                               ". Make the archive without it."};
  }

  [[noreturn]] void unreadable() const {
    const char* reason = archive_error_string(handle_.get());
    throw protocol::Refusal{"bad_archive",
                            name_ + " cannot be unpacked (" +
                                std::string{trim(reason != nullptr ? reason : "it is cut short")} +
                                "). Copy it again, or unpack it yourself and name the folder."};
  }

  std::string name_;
  Fd file_;
  ArchiveHandle handle_{archive_read_new(), archive_read_free};
};

}  // namespace

void Allowance::take(std::uint64_t bytes) {
  if (bytes > left_) {
    throw protocol::Refusal{"too_large", "The files come to more than " + std::to_string(limit_ >> 20U) +
                                             " MB. If you trust them, raise --max-mb."};
  }
  left_ -= bytes;
}

std::optional<std::string> archive_stem(const fs::path& file) {
  const std::string name = file.filename();
  for (const std::string_view ending : {".zip", ".kpp", ".rar", ".7z", ".tar", ".tgz", ".tbz2", ".txz",
                                        ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst"}) {
    if (lower_case(name).ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return std::nullopt;
}

void extract_archive(const fs::path& file, const std::string& name, const fs::path& folder,
                     Allowance& allowance) {
  PackageArchive{file, name}.survey(allowance);
  PackageArchive{file, name}.extract(folder, allowance);
}

}  // namespace judged::packages
