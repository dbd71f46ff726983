#pragma once

#include "packages/draft.hpp"
#include "protocol/import_record.hpp"

namespace judged::ctl {

struct Replacement {
  Words kept;     // what was set by hand
  Words changes;  // for the owner to read
};

// Of the draft as its package gave it.
protocol::ImportRecord record_of(const packages::Draft& draft);

// Carries into the draft what was set by hand in the bank's problem of that id, which has `old_entry`.
// `fresh` is the draft's record_of(). Refuses groups that were set by hand for other tests.
Replacement merge_hand_edits(packages::Draft& draft, const protocol::ImportRecord& fresh,
                             const std::filesystem::path& bank, const Json& old_entry);

}  // namespace judged::ctl
