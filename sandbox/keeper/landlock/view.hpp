#pragma once

#include "sandbox/keeper/held_call.hpp"
#include "sandbox/keeper/keeper.hpp"

namespace judged::sandbox::keeper {

// The folders that a run may write. On the host they lie in its slot's folder, under the same paths.
inline constexpr std::array<std::string_view, 3> own_folders{"/workspace", "/tmp", "/dev/shm"};

enum class Zone {
  skeleton,  // judged's own files, and the folders and links that lead to the host's
  host,
  own_folder,
  own,   // within one of those
  proc,  // about one of the run's processes
  held,  // a link in /proc to a file that the run has open, and the only kind that a place may follow
};

// Where on the host a run's file is.
struct Place {
  Zone zone{};
  Path path;
  int error{};
};

// Looks a name up as the kernel would in the root that the run has at the other levels. The slot's folder and
// the skeleton are further names of that root, as getcwd and a waiting interpreter know them.
//
// Only init changes the run's folders, so a place stays what it is until init has used it.
Place locate(const SlotLandlock& slot, pid_t thread, const FileName& name);

}  // namespace judged::sandbox::keeper
