#pragma once

#include "sandbox/keeper/confinement.hpp"
#include "sandbox/keeper/counter.hpp"

namespace judged::sandbox::keeper {

// The call must be one of answered_calls.hpp.
void answer(const HeldCall& call, const Means& means, Confinement& confinement, Counter& counter);

}  // namespace judged::sandbox::keeper
