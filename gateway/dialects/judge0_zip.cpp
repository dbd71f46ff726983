// The zip of additional_files.
#include <algorithm>

#include "base/archive.hpp"
#include "base/fields.hpp"
#include "gateway/dialects/judge0_job.hpp"

namespace judged::gateway::judge0 {
namespace {

constexpr std::size_t max_zip_members = 2000;
constexpr Bytes max_unzipped = mebibytes(64);

// Its declared size may be a lie.
std::string read_member(ArchiveReader& reader, const std::string& path) {
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  while (const std::size_t count = reader.read(buffer)) {
    if (bytes.append(buffer.data(), count).size() > max_zipped_file.count)
      throw BadValue{"has " + in_quotes(path) + ", which is larger than 10240 KB"};
  }
  return bytes;
}

std::string path_of(const ArchiveMember& member) {
  if (!member.path) throw BadValue{"has a name that is not in the encoding that it claims"};
  std::string_view path = *member.path;
  while (path.starts_with("./")) path.remove_prefix(2);
  return std::string{path};
}

// A job has only files, so one of those holds each empty folder open.
void keep_empty_folders(std::vector<File>& files, const Words& folders) {
  for (const std::string& folder : folders) {
    if (std::ranges::none_of(files, [&](const File& file) { return file.path.starts_with(folder); }))
      files.push_back({folder + ".keep"});
  }
}

}  // namespace

std::vector<File> unzip(std::string_view zip, const std::string& source_file) try {
  // A zip without members is only its end record, which libarchive does not recognise.
  if (zip.starts_with("PK\5\6")) return {};
  std::vector<File> files;
  Words folders;
  std::size_t members = 0;
  std::size_t bytes = 0;
  ArchiveReader reader{zip, ArchiveReader::Format::zip};
  while (const std::optional<ArchiveMember> member = reader.next()) {
    if (++members > max_zip_members) throw BadValue{"has more than 2000 files and folders"};
    const std::string path = path_of(*member);
    if (member->kind == ArchiveMember::Kind::folder) {
      if (!path.empty()) folders.push_back(path.ends_with('/') ? path : path + "/");
    } else if (member->kind != ArchiveMember::Kind::file) {
      throw BadValue{"has " + in_quotes(path) + ", which is a link or a special file"};
    } else if (path != source_file) {
      files.push_back({path, read_member(reader, path)});
      if ((bytes += files.back().bytes.size()) > max_unzipped.count)
        throw BadValue{"is larger than 64 MiB when it is unpacked"};
    }
  }
  keep_empty_folders(files, folders);
  return files;
} catch (const BadArchive& fault) {
  throw BadValue{std::string{"is not a zip that can be read: "} + fault.what()};
}

}  // namespace judged::gateway::judge0
