#include <sys/stat.h>

#include <array>
#include <cstdio>
#include <set>

#include "base/archive.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "judgectl/archive/bank_zip.hpp"
#include "judgectl/archive/manifest.hpp"
#include "judgectl/cli/errors.hpp"
#include "packages/extract.hpp"
#include "packages/staging.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;
using Kind = ArchiveMember::Kind;

constexpr std::uint64_t max_manifest_bytes = 64U << 20U;

struct ZipContents {
  Manifest manifest;  // lists itself too
  std::map<std::string, std::uint64_t> sizes;
  std::set<std::string> folders;
  std::uint64_t bytes{};
};

[[noreturn]] void refuse(const std::string& fault) {
  throw Refusal{"bad_archive", fault + ". Make the zip with `judgectl pack`."};
}

[[noreturn]] void mismatch(const std::string& path, const std::string& fault) {
  throw CheckFailed{"mismatch", in_quotes(path) + " " + fault + " " + manifest_name +
                                    ", so nothing was unpacked. Pack the bank again."};
}

// Passes on the member's data, never more than its size.
void read_member(ArchiveReader& reader, const ArchiveMember& member,
                 const std::function<void(std::string_view)>& take) try {
  std::array<char, 1 << 16> buffer;
  std::uint64_t left = member.size;
  while (const std::size_t count = reader.read(buffer)) {
    if (count > left) throw BadArchive{"it is larger than it claims"};
    left -= count;
    take({buffer.data(), count});
  }
} catch (const BadArchive& fault) {
  throw CheckFailed{"mismatch", in_quotes(member.path.value_or("")) + " in the zip is damaged (" +
                                    fault.what() + "). Copy the zip again, or pack the bank again."};
}

Manifest read_manifest(ArchiveReader& reader, const ArchiveMember& member) {
  if (member.size > max_manifest_bytes) refuse("The manifest has more than 64 MB");
  std::string text;
  read_member(reader, member, [&](std::string_view bytes) { text += bytes; });
  Manifest manifest = parse_manifest(text);
  manifest[manifest_name] = sha256(text);
  return manifest;
}

// Checks all that can be checked without the files' data.
ZipContents survey(int zip, packages::Allowance allowance) {
  ArchiveReader reader{zip, ArchiveReader::Format::zip};
  ZipContents contents;
  while (const auto member = reader.next()) {
    if (member->kind == Kind::folder && member->path == "./") continue;
    const std::string path = checked_path(member->path.value_or(""));
    if (member->kind == Kind::folder) continue;
    if (member->kind != Kind::file) refuse(in_quotes(path) + " is a link or a special file");
    if (!contents.sizes.emplace(path, member->size).second) refuse(in_quotes(path) + " is in the zip twice");
    allowance.take_file(member->size);
    contents.bytes += member->size;
    for (auto slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
      if (contents.folders.insert(path.substr(0, slash)).second) allowance.take_file(0);
    }
    if (path == manifest_name) contents.manifest = read_manifest(reader, *member);
  }
  for (const std::string needed : {manifest_name, "problems.json"}) {
    if (!contents.sizes.contains(needed)) refuse("The zip has no " + needed + " at its top");
  }
  for (const auto& [path, size] : contents.sizes) {
    if (contents.folders.contains(path)) refuse(in_quotes(path) + " is both a file and a folder");
    if (!contents.manifest.contains(path)) mismatch(path, "is in the zip but not in");
  }
  for (const auto& [path, digest] : contents.manifest) {
    if (!contents.sizes.contains(path)) mismatch(path, "is missing from the zip, though it is in");
  }
  return contents;
}

// Who may read the new bank. Others never may, since it holds the hidden tests.
struct Access {
  uid_t owner = static_cast<uid_t>(-1);
  gid_t group = static_cast<gid_t>(-1);
  mode_t folder_mode = 0750;

  mode_t file_mode() const { return folder_mode & 0660U; }
};

// Those of the folder that is replaced, so that a daemon which read it can read the new one.
Access access_of(const fs::path& folder) {
  struct stat status {};
  if (::stat(folder.c_str(), &status) != 0) throw_errno("stat " + folder.string());
  Access access{.group = status.st_gid, .folder_mode = (status.st_mode & 02770U) | 0700U};
  if (::geteuid() == 0) access.owner = status.st_uid;
  return access;
}

Fd create_in(int folder, const std::string& path, int flags, mode_t mode, const Access& access) {
  Fd fd{::openat(folder, path.c_str(), flags | O_NOFOLLOW | O_CLOEXEC, 0600)};
  if (!fd || ::fchown(fd.get(), access.owner, access.group) != 0 || ::fchmod(fd.get(), mode) != 0)
    throw_errno("create " + path);
  return fd;
}

Fd make_folder(int parent, const std::string& path, const Access& access) {
  if (::mkdirat(parent, path.c_str(), 0700) != 0) throw_errno("create " + path);
  return create_in(parent, path, O_DIRECTORY, access.folder_mode, access);
}

void extract(int zip, ZipContents contents, int bank, const Access& access, const BytesProgress& progress) {
  ArchiveReader reader{zip, ArchiveReader::Format::zip};
  for (const std::string& folder : contents.folders) make_folder(bank, folder, access);
  std::uint64_t done = 0;
  while (const auto member = reader.next()) {
    if (member->kind == Kind::folder) continue;
    const std::string path = checked_path(member->path.value_or(""));
    const auto surveyed = contents.sizes.extract(path);
    if (!surveyed || surveyed.mapped() != member->size) refuse("The zip changed while it was read");
    const Fd file = create_in(bank, path, O_WRONLY | O_CREAT | O_EXCL, access.file_mode(), access);
    Digest digest;
    read_member(reader, *member, [&](std::string_view bytes) {
      digest.add(bytes);
      write_all(file.get(), bytes);
      progress(done += bytes.size(), contents.bytes);
    });
    if (digest.finish() != contents.manifest.at(path)) mismatch(path, "does not match its SHA-256 in");
  }
  if (!contents.sizes.empty()) refuse("The zip changed while it was read");
}

void require_replaceable(const fs::path& target, const fs::path& zip, bool replace) {
  const std::string name = target.string();
  if (!fs::is_directory(target)) throw Refusal{"exists", name + " is not a folder. Name another place."};
  if (fs::is_empty(target)) return;
  if (!fs::exists(target / "problems.json")) {
    throw Refusal{"exists", name +
                                " is not empty, and without a problems.json it is no bank that --replace "
                                "could replace. Name another folder."};
  }
  if (!replace) throw Refusal{"exists", name + " is not empty. Add --replace to delete all that is in it."};
  if (packages::is_within(fs::canonical(zip), target))
    throw Refusal{"exists", "The zip is inside " + name + " and would be deleted with it. Move it out."};
}

}  // namespace

Unpacked unpack_bank(const fs::path& zip, const fs::path& folder, const UnpackOptions& options,
                     const BytesProgress& progress) try {
  fs::path target = fs::weakly_canonical(fs::absolute(folder));
  if (!target.has_filename()) target = target.parent_path();
  const Fd file = open_file(zip);
  const bool exists = fs::exists(target);
  if (exists) require_replaceable(target, zip, options.replace);
  ZipContents contents = survey(file.get(), packages::Allowance{options.max_bytes});
  const Unpacked unpacked{.files = contents.sizes.size() - 1,
                          .bytes = contents.bytes - contents.sizes.at(manifest_name),
                          .folder_existed = exists};

  const packages::Staging staging{target};
  if (contents.bytes > fs::space(target.parent_path()).available) {
    throw Refusal{"too_large", "The disk of " + target.string() + " lacks room for " +
                                   std::to_string(contents.bytes >> 20U) + " MB. Free some space."};
  }
  const Access access = exists ? access_of(target) : Access{};
  const Fd bank = make_folder(staging.fd(), "bank", access);
  extract(file.get(), std::move(contents), bank.get(), access, progress);

  // The old bank is deleted next, so the new one must be on the disk. A plain rename replaces only an empty
  // folder.
  const unsigned int how = exists && options.replace ? RENAME_EXCHANGE : 0;
  if (::syncfs(bank.get()) != 0 || ::renameat2(staging.fd(), "bank", AT_FDCWD, target.c_str(), how) != 0)
    throw_errno("move the unpacked bank to " + target.string());
  return unpacked;
} catch (const BadArchive& fault) {
  throw Refusal{"bad_archive", zip.string() + " cannot be read as a zip (" + fault.what() +
                                   "). Copy it again, or pack the bank again."};
}

}  // namespace judged::ctl
