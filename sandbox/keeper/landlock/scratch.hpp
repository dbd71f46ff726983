#pragma once

#include "base/fd.hpp"
#include "sandbox/keeper/confinement.hpp"

namespace judged::sandbox::keeper {

// Removes all that is in a folder, however deep, and follows no link. Nothing may be using it.
bool empty_folder(const char* path);

// The files that a run has opened for writing. It knows them by descriptors, so deleting one hides nothing.
class WrittenFiles {
 public:
  WrittenFiles() {}  // NOLINT(modernize-use-equals-default): that would touch every page of `files_`

  // False if there are too many.
  bool add(int file);
  bool any() const { return count_ > 0 || let_go_ > Bytes{}; }
  // Also lets go of those that have neither a name nor a user.
  Bytes size();
  void set_is_on_overlay(bool is) { is_on_overlay_ = is; }

 private:
  struct File {
    int descriptor;  // closed when init ends
    ino_t inode;
  };

  bool is_on_overlay_{};
  Bytes let_go_{};
  std::size_t count_{};
  std::array<File, most_files> files_;
};

}  // namespace judged::sandbox::keeper
