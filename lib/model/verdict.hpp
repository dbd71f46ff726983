#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/text.hpp"

namespace judged {

// docs/verdicts.md says what each means. OK is a run that ended cleanly and was not checked.
enum class Verdict { AC, WA, PE, TLE, MLE, OLE, RE, CE, IE, OK, SKIPPED };

inline constexpr std::array verdict_names{"AC", "WA", "PE", "TLE", "MLE",    "OLE",
                                          "RE", "CE", "IE", "OK",  "SKIPPED"};

inline std::string name_of(Verdict verdict) { return verdict_names.at(static_cast<std::size_t>(verdict)); }

// In any case.
inline std::optional<Verdict> parse_verdict(std::string_view name) {
  const std::string wanted = lower_case(name);
  for (std::size_t i = 0; i < verdict_names.size(); ++i) {
    if (wanted == lower_case(verdict_names.at(i))) return static_cast<Verdict>(i);
  }
  return std::nullopt;
}

}  // namespace judged
