#include "judged/engine/classify.hpp"

#include <fmt/core.h>

#include <cstring>

#include "sandbox/filter.hpp"

namespace judged {
namespace {

using sandbox::Ending;

std::string explain_crash(const sandbox::Usage& usage) {
  if (usage.ending == Ending::forbidden_call) {
    return "Forbidden system call" +
           (usage.forbidden_call < 0 ? "" : ": " + sandbox::system_call_name(usage.forbidden_call)) + ".";
  }
  if (usage.signal == 0) return fmt::format("Exit code {}.", usage.exit_code);
  const char* meaning = ::sigdescr_np(usage.signal);
  return fmt::format("Killed by {} ({}).", signal_name(usage.signal),
                     meaning != nullptr ? meaning : "a real-time signal");
}

}  // namespace

Verdict classify(const Limits& limits, const Evidence& evidence) {
  const sandbox::Usage& usage = evidence.usage;
  if (usage.host_out_of_memory) return Verdict::IE;
  if (evidence.too_much_output) return Verdict::OLE;
  if (usage.out_of_memory || usage.peak_memory > limits.memory || evidence.refused_allocation)
    return Verdict::MLE;
  if (usage.cpu > limits.cpu || usage.ending == Ending::cpu_limit || usage.ending == Ending::wall_limit)
    return Verdict::TLE;
  if (usage.ending != Ending::by_itself || usage.signal != 0 || usage.exit_code != 0) return Verdict::RE;
  return Verdict::OK;
}

Limits with_headroom(Limits limits) {
  limits.cpu += limits.cpu / 10;
  return limits;
}

bool deserves_second_run(const Limits& limits, const sandbox::Usage& usage) {
  const bool near_miss = usage.ending == Ending::by_itself && usage.cpu <= with_headroom(limits).cpu;
  return near_miss || usage.waited > limits.cpu / 10;
}

std::string explain(Verdict verdict, const Limits& limits, const Evidence& evidence) {
  const sandbox::Usage& usage = evidence.usage;
  switch (verdict) {
    case Verdict::IE:
      return "The judge's host ran out of memory.";
    case Verdict::OLE:
      return "Output passed its limit.";
    case Verdict::MLE:
      return fmt::format("{} the memory limit of {} MB.",
                         evidence.refused_allocation ? "An allocation was refused, far past" : "Passed",
                         to_mebibytes(limits.memory));
    case Verdict::TLE:
      if (usage.ending == Ending::wall_limit && usage.cpu <= limits.cpu) {
        return fmt::format("Passed the wall time limit of {} s, sleeping or waiting.",
                           to_seconds(limits.wall));
      }
      return fmt::format("Passed the CPU time limit of {} s.", to_seconds(limits.cpu));
    case Verdict::RE:
      return explain_crash(usage);
    default:
      return "";
  }
}

}  // namespace judged
