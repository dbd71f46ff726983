#pragma once

#include "packages/draft.hpp"

namespace judged::ctl {

struct Replacement {
  Words kept;     // what was set by hand
  Words changes;  // for the owner to read
};

// Carries into the draft what was set by hand in the bank's problem of that id, which has `old_entry`.
Replacement merge_hand_edits(packages::Draft& draft, const std::filesystem::path& bank,
                             const Json& old_entry);

}  // namespace judged::ctl
