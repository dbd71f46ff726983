#pragma once

#include "packages/draft.hpp"
#include "protocol/upload.hpp"

namespace judged::packages {

// Replaces the files of this connection's folder in the daemon with the draft's tests and other data.
void upload(protocol::Client& client, const Draft& draft);

}  // namespace judged::packages
