#pragma once

#include <memory>

#include "judged/languages/language.hpp"

namespace judged {

// The part of start_sandbox()'s checks that needs nothing to be made first.
void require_rights_for(sandbox::Isolation level);

// Starts the sandbox at the config's level, surveys the languages, and gives up the daemon's privileges. If
// the level cannot be had, it throws an error that names the next one.
std::unique_ptr<sandbox::Pool> start_sandbox(const Config& config, Languages& languages);

// Such as "user, with a shared uid, counted by sampling".
std::string describe(const sandbox::Means& means);

}  // namespace judged
