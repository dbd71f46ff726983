#pragma once

#include "judged/bank/bank.hpp"
#include "judged/config/config.hpp"
#include "judged/doctor/finding.hpp"

namespace judged {

// What a user of the socket, who may be a model with a shell, can reach without the daemon.
void examine_exposure(const Config& config, const Bank& bank, Findings& findings);

// `kernel_release` is that of uname.
void examine_wsl(const Config& config, const std::string& kernel_release, Findings& findings);

}  // namespace judged
