#pragma once

#include "base/table.hpp"
#include "model/verdict.hpp"

namespace judged {

// Plain for what is no verdict.
inline Tone verdict_tone(std::optional<Verdict> verdict) {
  using enum Verdict;
  if (!verdict || verdict == SKIPPED) return Tone::plain;
  if (verdict == AC || verdict == OK) return Tone::good;
  return verdict == TLE || verdict == MLE || verdict == OLE || verdict == PE ? Tone::doubtful : Tone::bad;
}

}  // namespace judged
