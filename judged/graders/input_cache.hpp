#pragma once

#include <filesystem>
#include <memory>

#include "judged/engine/lru.hpp"
#include "sandbox/memory_file.hpp"

namespace judged {

// Test inputs as sealed memory files. Each is lent to one run at a time.
class InputCache {
 public:
  explicit InputCache(Bytes budget) : files_{budget, 2048} {}

  // The file as it is now on the disk, normalised. It goes back to the cache when the pointer is dropped.
  std::shared_ptr<const sandbox::MemoryFile> borrow(const std::filesystem::path& path, bool binary);

  Lru<sandbox::MemoryFile>& files() { return files_; }

 private:
  Lru<sandbox::MemoryFile> files_;
};

}  // namespace judged
