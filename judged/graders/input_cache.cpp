#include "judged/graders/input_cache.hpp"

#include <unistd.h>

#include "base/file.hpp"
#include "judged/graders/fingerprint.hpp"
#include "judged/graders/test_data.hpp"

namespace judged {

using sandbox::MemoryFile;

std::shared_ptr<const MemoryFile> InputCache::borrow(const std::filesystem::path& path, bool binary) {
  const Fd file = open_file(path);
  const std::string key = stamp_of(file.get(), "") + (binary ? "binary" : "text");
  const bool settled = has_settled(file.get(), "");
  std::optional<MemoryFile> cached = files_.take(key);
  return {
      new MemoryFile{cached ? std::move(*cached) : to_sealed_file(normalised(reader_of(file.get()), binary))},
      [this, key, settled](MemoryFile* lent) {
        const std::unique_ptr<MemoryFile> owner{lent};
        const Bytes with_a_page{lent->size().count + static_cast<std::uint64_t>(::getpagesize())};
        if (settled) files_.put(key, std::move(*lent), with_a_page);
      }};
}

}  // namespace judged
