#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

struct archive;

// Link judged_archive. Names are converted to the process's LC_CTYPE, which must be UTF-8.
namespace judged {

// Holds only the reason. Whoever knows what the archive is for names it, and the remedy.
struct BadArchive : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct ArchiveMember {
  enum class Kind { file, folder, hard_link, symbolic_link, special };

  std::optional<std::string> path;  // nothing if it is not in the encoding that it claims
  Kind kind{};
  std::uint64_t size{};  // as it is declared
  std::string link_target;
};

// Goes through an archive once, and writes nothing. Each method throws BadArchive.
class ArchiveReader {
 public:
  enum class Format {
    zip,
    any,     // zip, RAR, 7z or tar, which may be compressed
    stream,  // one file, which may be compressed, as an archive's only member
  };

  // Borrows `fd`, and reads it from its start unless it is a pipe.
  ArchiveReader(int fd, Format format);
  // Borrows `bytes`.
  ArchiveReader(std::string_view bytes, Format format);

  // Whether it is compressed as a whole, so that reaching a member means unpacking those before it.
  bool is_compressed() const;
  std::optional<ArchiveMember> next();
  // The latest member's data, which may be more than it declared. Returns 0 at its end.
  std::size_t read(std::span<char> buffer);

 private:
  explicit ArchiveReader(Format format);

  std::unique_ptr<archive, int (*)(archive*)> handle_;
};

// Why libarchive's last call failed.
std::string archive_fault(archive* handle);

}  // namespace judged
