#pragma once

#include "judged/languages/language.hpp"
#include "model/verdict.hpp"

namespace judged {

// A bot or the judger, as the match was asked for.
struct Seat {
  std::string id;
  std::string lang;
  std::string source;
  Limits limits;  // for each turn
  bool simple_io{};
  std::string globaldata;
  std::string url;  // of a webhook bot, which has no source
  Micros webhook_timeout{};
};

// How a program shows that its answer is complete.
enum class AnswerEnd { exit, line, marker };

inline constexpr std::string_view keep_running_marker = ">>>BOTZONE_REQUEST_KEEP_RUNNING<<<";

struct Prompt {
  std::string whole;   // for a program that starts
  std::string latest;  // for one that has kept running
};

struct Turn {
  Verdict verdict{Verdict::OK};  // or TLE, MLE, OLE, RE
  std::string output;
  std::string detail;
  Micros cpu{};
  Bytes memory{};
  Micros took{};  // running or sleeping, but not waiting for a core
};

}  // namespace judged
