#pragma once

#include "base/database.hpp"

namespace judged {

// The ledger's schema version. Throws StorageError if it is newer than this program knows.
std::size_t known_version(Database& database, const std::string& name);

// Creates the ledger's tables or migrates them to this release's version. Refuses a newer one.
void bring_up_to_date(Database& database, const std::string& name);

// Of all submissions, archived ones too.
std::uint64_t source_bytes_in(Database& database);

}  // namespace judged
