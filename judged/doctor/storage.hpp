#pragma once

#include "judged/config/config.hpp"
#include "judged/doctor/finding.hpp"

// Checks of the room that is left. Each adds a finding only if something is amiss.
namespace judged {

void examine_disks(const Config& config, Findings& findings);
// Call it before the ledger is opened, which would make a new one.
void examine_absent_ledger(const Config& config, Findings& findings);
void examine_rescued_ledgers(const Config& config, Findings& findings);
void examine_stored_sources(const Config& config, Bytes stored, Findings& findings);

}  // namespace judged
