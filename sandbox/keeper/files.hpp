#pragma once

#include "base/fd.hpp"
#include "sandbox/keeper/keeper.hpp"

// The files of a run, as its init sees to them. Names are relative to /workspace.
namespace judged::sandbox::keeper {

// Takes the bundle and the files to place from the end of `descriptors`, and links those that are lent.
void furnish_workspace(const Channel& daemon, wire::Start& start, wire::Descriptors& descriptors);

// The program chose what lies under this name, so this follows no link and accepts only a regular file.
// `tmp` is the run's /tmp.
Fd open_left_file(const char* name, int tmp);

// A bundle of the regular files and the folders that the program left, or nothing if they are too many bytes.
Fd pack_workspace(wire::Start& start);

}  // namespace judged::sandbox::keeper
