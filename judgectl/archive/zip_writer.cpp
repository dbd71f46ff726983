#include "judgectl/archive/zip_writer.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <system_error>

#include "base/archive.hpp"

namespace judged::ctl {

ZipWriter::ZipWriter(int fd, std::string name)
    : name_{std::move(name)}, archive_{archive_write_new(), archive_write_free} {
  archive_write_set_format_zip(archive_.get());
  archive_write_set_bytes_in_last_block(archive_.get(), 1);
  if (archive_write_open_fd(archive_.get(), fd) != ARCHIVE_OK) fail();
}

void ZipWriter::begin_file(const std::string& path, std::uint64_t size, std::time_t modified) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry{archive_entry_new(),
                                                                       archive_entry_free};
  archive_entry_copy_pathname(entry.get(), path.c_str());
  // Other unpackers apply the mode too.
  archive_entry_set_mode(entry.get(), AE_IFREG | 0640);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size));
  archive_entry_set_mtime(entry.get(), modified, 0);
  if (archive_write_header(archive_.get(), entry.get()) != ARCHIVE_OK) fail();
}

void ZipWriter::write(std::string_view bytes) {
  if (archive_write_data(archive_.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) fail();
}

void ZipWriter::finish() {
  if (archive_write_close(archive_.get()) != ARCHIVE_OK) fail();
}

void ZipWriter::fail() const {
  const int error = archive_errno(archive_.get());
  throw std::system_error{error > 0 ? error : EIO, std::generic_category(),
                          "write " + name_ + " (" + archive_fault(archive_.get()) + ")"};
}

}  // namespace judged::ctl
