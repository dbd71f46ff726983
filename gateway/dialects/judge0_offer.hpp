#pragma once

#include "gateway/api/dialect.hpp"
#include "gateway/dialects/judge0_submission.hpp"

// What this gateway offers to Judge0's callers.
namespace judged::gateway::judge0 {

inline constexpr std::size_t max_batch_size = 20;
// Its program is the scripts in additional_files.
inline constexpr int multi_file_program = 89;

// They differ only in their version and in the ids of their languages.
struct Edition {
  const char* prefix;  // of its paths
  const char* version;
  const char* api;  // in runtime files
};

inline constexpr Edition plain_edition{"", "1.13.1", "judge0"};
inline constexpr Edition extra_edition{"/extra", "1.13.1-extra", "judge0_extra"};

const Edition& edition_of(const ApiCall& call);

struct OfferedLanguage {
  Language language;
  const Runtime* runtime{};
};

struct Offer {
  std::vector<OfferedLanguage> languages;  // by name
  Numbers defaults;
  Numbers greatest;

  // Null if no language has that id.
  const OfferedLanguage* find(double id) const;
};

// It borrows the runtimes.
Offer offer_for(const ApiCall& call, const std::vector<Runtime>& runtimes);

}  // namespace judged::gateway::judge0
