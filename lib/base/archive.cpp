#include "base/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include "base/text.hpp"

namespace judged {

std::string archive_fault(archive* handle) {
  const char* reason = archive_error_string(handle);
  return std::string{trim(reason != nullptr ? reason : "it is cut short")};
}

ArchiveReader::ArchiveReader(Format format) : handle_{archive_read_new(), archive_read_free} {
  const auto support = [this](std::initializer_list<int (*)(archive*)> parts) {
    for (const auto part : parts) part(handle_.get());
  };
  // Only a zip's central directory tells links from files.
  if (format != Format::stream) support({archive_read_support_format_zip_seekable});
  if (format == Format::stream) support({archive_read_support_format_raw, archive_read_support_format_empty});
  if (format == Format::any) {
    support({archive_read_support_format_tar, archive_read_support_format_rar,
             archive_read_support_format_rar5, archive_read_support_format_7zip});
  }
  if (format != Format::zip) {
    support({archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
             archive_read_support_filter_xz, archive_read_support_filter_zstd});
  }
}

ArchiveReader::ArchiveReader(std::string_view bytes, Format format) : ArchiveReader{format} {
  if (archive_read_open_memory(handle_.get(), bytes.data(), bytes.size()) != ARCHIVE_OK)
    throw BadArchive{archive_fault(handle_.get())};
}

ArchiveReader::ArchiveReader(int fd, Format format) : ArchiveReader{format} {
  ::lseek(fd, 0, SEEK_SET);
  if (archive_read_open_fd(handle_.get(), fd, 1 << 16) != ARCHIVE_OK)
    throw BadArchive{archive_fault(handle_.get())};
}

bool ArchiveReader::is_compressed() const {
  return archive_filter_code(handle_.get(), 0) != ARCHIVE_FILTER_NONE;
}

std::optional<ArchiveMember> ArchiveReader::next() {
  using Kind = ArchiveMember::Kind;
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(handle_.get(), &entry);
  if (status == ARCHIVE_EOF) return std::nullopt;
  if (status < ARCHIVE_WARN) throw BadArchive{archive_fault(handle_.get())};
  ArchiveMember member{.size = static_cast<std::uint64_t>(archive_entry_size(entry))};
  if (const char* path = archive_entry_pathname(entry)) member.path = path;
  if (archive_entry_filetype(entry) == AE_IFDIR) {
    member.kind = Kind::folder;
  } else if (const char* original = archive_entry_hardlink(entry)) {
    member.kind = Kind::hard_link;
    member.link_target = original;
  } else if (const char* target = archive_entry_symlink(entry)) {
    member.kind = Kind::symbolic_link;
    member.link_target = target;
  } else {
    member.kind = archive_entry_filetype(entry) == AE_IFREG ? Kind::file : Kind::special;
  }
  return member;
}

std::size_t ArchiveReader::read(std::span<char> buffer) {
  const la_ssize_t count = archive_read_data(handle_.get(), buffer.data(), buffer.size());
  if (count < 0) throw BadArchive{archive_fault(handle_.get())};
  return static_cast<std::size_t>(count);
}

}  // namespace judged
