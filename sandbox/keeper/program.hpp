#pragma once

#include "sandbox/keeper/confinement.hpp"
#include "sandbox/keeper/init.hpp"

namespace judged::sandbox::keeper {

// Confines the calling process, tells init that it is ready, and waits for a Start. Then it executes the
// command, or lets the interpreter of which it is a fork carry on.
[[noreturn]] void become_program(Channel init, const Keeper& keeper, const Confinement& confinement);

}  // namespace judged::sandbox::keeper
