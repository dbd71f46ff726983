#include "packages/extract.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/archive.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "packages/encoding.hpp"
#include "packages/interruption.hpp"
#include "protocol/refusal.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

// Chinese Windows writes names in GBK, where a character's second byte may look like a backslash.
// libarchive's hdrcharset would also convert names in UTF-8 that are not marked so, as in a tar or a zip from
// macOS.
std::string decoded_entry_name(const std::string& name) {
  return as_utf8(name, "UTF-8") ? name : as_utf8(name, "GBK").value_or(name);
}

class PackageArchive {
 public:
  PackageArchive(int fd, std::string name)
      : name_{std::move(name)}, reader_{fd, ArchiveReader::Format::any} {}

  // Refuses what declares too much before anything is written. A compressed tar has no index to ask.
  void survey(Allowance allowance) {
    if (reader_.is_compressed()) return;
    while (const auto member = next()) allowance.take_file(member->size);
  }

  void extract(const fs::path& folder, Allowance& allowance) {
    using Kind = ArchiveMember::Kind;
    std::map<fs::path, fs::path> links;
    while (const auto member = next()) {
      if (!member->path) refuse("?", "has a name that is not in the encoding that it claims");
      const fs::path path = inner_path(*member->path);
      allowance.take_file(member->size);
      make_folders(folder, member->kind == Kind::folder ? path : path.parent_path(), allowance);
      if (member->kind == Kind::folder) continue;
      if (fs::exists(folder / path) || links.contains(path)) refuse(path, "is there twice");
      if (member->kind == Kind::hard_link) {
        const fs::path target = folder / inner_path(member->link_target);
        if (!fs::is_regular_file(target)) refuse(path, "is a hard link to no file in it");
        fs::create_hard_link(target, folder / path);
      } else if (member->kind == Kind::symbolic_link) {
        if (leaves_folder(path.parent_path() / member->link_target))
          refuse(path, "is a link that leads outside");
        links[path] = member->link_target;
      } else if (member->kind == Kind::file) {
        write(folder / path, member->size, allowance);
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
  static bool leaves_folder(const fs::path& path) {
    return path.is_absolute() || (path.lexically_normal() / "").native().starts_with("../");
  }

  std::optional<ArchiveMember> next() {
    check_for_stop();
    return reader_.next();
  }

  fs::path inner_path(const std::string& name) const {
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
    while (const std::size_t bytes = reader_.read(buffer)) {
      check_for_stop();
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

  std::string name_;
  ArchiveReader reader_;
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
                     Allowance& allowance) try {
  const Fd fd = open_file(file);
  PackageArchive{fd.get(), name}.survey(allowance);
  PackageArchive{fd.get(), name}.extract(folder, allowance);
} catch (const BadArchive& fault) {
  throw protocol::Refusal{"bad_archive", name + " cannot be unpacked (" + fault.what() +
                                             "). Copy it again, or unpack it yourself and name the folder."};
}

}  // namespace judged::packages
