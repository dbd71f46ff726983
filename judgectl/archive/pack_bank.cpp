#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "base/archive.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "judgectl/archive/bank_zip.hpp"
#include "judgectl/archive/manifest.hpp"
#include "judgectl/archive/zip_writer.hpp"
#include "judgectl/cli/errors.hpp"
#include "packages/staging.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

struct Inventory {
  std::map<std::string, fs::path> files;  // by their path in the zip
  Packed totals;
};

// Links are followed, as the daemon follows them, so the zip holds all that the bank needs.
void gather(const std::string& name, const fs::path& path, std::vector<fs::path> ancestors,
            Inventory& inventory) {
  if (fs::is_symlink(path)) inventory.totals.followed_links.push_back(name);
  if (fs::is_regular_file(path)) {
    inventory.files[checked_path(name)] = path;
    inventory.totals.bytes += fs::file_size(path);
    return;
  }
  if (!fs::is_directory(path)) {
    throw Refusal{"bad_bank",
                  path.string() + " is neither a file nor a folder, or is a link to nothing. Remove it."};
  }
  const fs::path real = fs::canonical(path);
  if (std::ranges::any_of(ancestors,
                          [&](const fs::path& ancestor) { return packages::is_within(ancestor, real); }))
    throw Refusal{"bad_bank", path.string() + " is a link to a folder that holds it. Remove it."};
  ancestors.push_back(real);
  for (const fs::directory_entry& entry : fs::directory_iterator{path})
    gather(name + "/" + entry.path().filename().string(), entry.path(), ancestors, inventory);
}

// libarchive reads the backslashes of a name that has no slash as Windows separators.
std::string entry_name(const std::string& name) {
  return name.find('\\') != std::string::npos && name.find('/') == std::string::npos ? "./" + name : name;
}

// Returns the file's SHA-256.
std::string add_file(ZipWriter& writer, const std::string& name, const fs::path& path,
                     const std::function<void(std::size_t)>& count_bytes) {
  const Fd file = open_file(path, O_RDONLY | O_NONBLOCK);
  struct stat status {};
  if (::fstat(file.get(), &status) != 0) throw_errno("stat " + path.string());
  auto left = static_cast<std::uint64_t>(status.st_size);
  writer.begin_file(entry_name(name), left, status.st_mtime);
  Digest digest;
  std::array<char, 1 << 16> buffer;
  for (;;) {
    const std::size_t count = read_some(file.get(), buffer);
    if (count > left || (count == 0 && left > 0))
      throw Refusal{"bad_bank", path.string() + " changed while it was being packed. Try again."};
    if (count == 0) return digest.finish();
    left -= count;
    writer.write({buffer.data(), count});
    digest.add({buffer.data(), count});
    count_bytes(count);
  }
}

// A name that is not composed UTF-8 comes out of a zip changed, and so would not match the manifest.
void require_names_to_survive(int zip, const Inventory& inventory) {
  ArchiveReader reader{zip, ArchiveReader::Format::zip};
  for (const auto& [name, path] : inventory.files) {
    if (const auto member = reader.next(); !member || member->path != entry_name(name)) {
      throw Refusal{"bad_bank",
                    "The name of " + path.string() +
                        " is not UTF-8 in composed form (NFC). Rename it, for example with convmv."};
    }
  }
}

}  // namespace

BankParts parts_of_bank(const fs::path& folder) {
  BankParts parts;
  if (!fs::is_directory(folder))
    throw Refusal{"not_found",
                  "There is no folder " + folder.string() + ". Name the folder with problems.json."};
  for (const fs::directory_entry& entry : fs::directory_iterator{folder}) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && name != manifest_name) parts[name] = entry.path();
  }
  if (!parts.contains("problems.json"))
    throw Refusal{"bad_bank", folder.string() + " is not a bank. Name the folder with problems.json."};
  return parts;
}

Packed pack_bank(const BankParts& parts, const fs::path& zip, const BytesProgress& progress) {
  const fs::path target = fs::weakly_canonical(fs::absolute(zip));
  Inventory inventory;
  for (const auto& [name, path] : parts) {
    gather(name, path, {fs::canonical(fs::absolute(path).parent_path())}, inventory);
    if (packages::is_within(target, fs::canonical(path)))
      throw UsageError{zip.string() + " would be packed into itself. Write it outside the bank."};
  }

  const packages::Staging staging{target};
  const Fd file{::openat(staging.fd(), "zip", O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
  if (!file) throw_errno("create " + zip.string());
  ZipWriter writer{file.get(), zip};
  Manifest manifest;
  std::uint64_t done = 0;
  for (const auto& [name, path] : inventory.files) {
    manifest[name] = add_file(writer, name, path,
                              [&](std::size_t bytes) { progress(done += bytes, inventory.totals.bytes); });
  }
  const std::string listing = format_manifest(manifest);
  writer.begin_file(manifest_name, listing.size(), std::time(nullptr));
  writer.write(listing);
  writer.finish();
  require_names_to_survive(file.get(), inventory);

  if (::fsync(file.get()) != 0 || ::renameat(staging.fd(), "zip", AT_FDCWD, target.c_str()) != 0)
    throw_errno("write " + zip.string());
  inventory.totals.files = manifest.size();
  return inventory.totals;
}

}  // namespace judged::ctl
