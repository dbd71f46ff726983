#pragma once

#include <dirent.h>

#include <array>

namespace judged::sandbox::keeper {

// Like readdir, without the heap.
template <class Visit>
void for_each_entry(int folder, Visit visit) {
  alignas(dirent64) std::array<char, 4096> entries;
  for (ssize_t size = 0; (size = ::getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      at += entry->d_reclen;
      visit(*entry);
    }
  }
}

}  // namespace judged::sandbox::keeper
