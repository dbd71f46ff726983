#pragma once

#include "base/fd.hpp"

namespace judged::sandbox::launcher {

// The only device of a slot that has a network: 10.0.2.15/24, with its default route through 10.0.2.2.
// Whoever holds the other end decides what it reaches. Both run in the slot's user namespace, without
// privilege on the host.

// Enters a network namespace that the slot owns. Call it before changing uid, as only root may open the
// device on some hosts. `devices` is the host's /dev/net.
Fd open_tap(int devices);
void bring_up(int tap);

}  // namespace judged::sandbox::launcher
