#include "judged/graders/scorer.hpp"

#include <fmt/core.h>

#include "base/number.hpp"
#include "judged/engine/compiler.hpp"

namespace judged {

Standing ask_scorer(const CompiledProblem& compiled, const Group& group, const std::vector<Standing>& parts,
                    const Worker& worker) {
  std::string lines;
  for (const auto& [verdict, score] : parts) {
    // A checker has failed, or an earlier group has ended the judging.
    if (verdict == Verdict::IE || verdict == Verdict::SKIPPED) return {verdict};
    lines += fmt::format("{} {}\n", verdict == Verdict::RE ? "RTE" : name_of(verdict), score);
  }
  const AuthorProgram& scorer = compiled.problem->scorer.value();
  const Fd input = sandbox::MemoryFile::sealed(lines).reopen();
  Words arguments = scorer.arguments;
  arguments.insert(arguments.end(), group.scorer_args.begin(), group.scorer_args.end());
  const Execution ran = worker.executor.run(
      *compiled.scorer,
      {.limits = scorer.limits, .core = worker.core, .input = input.get(), .arguments = arguments});

  Words answer = split(ran.outcome.output.head);
  const bool has_two_words = answer.size() == 2;
  answer.resize(2);
  const auto verdict = answer[0] == "RTE" ? Verdict::RE : parse_verdict(answer[0]);
  const auto score = parse_decimal(answer[1]);
  constexpr double rounding = 1e-6;
  if (ran.verdict == Verdict::OK && has_two_words && verdict && score && *score >= 0 &&
      *score <= group.worth + rounding)
    return {*verdict, std::min(*score, group.worth)};
  throw AuthorsFault{fmt::format(
      "the scorer of {} must print a verdict and a score of 0 to {} for the group {}. It printed {}. {} {}",
      compiled.problem->id, group.worth, group.name, in_quotes(ran.outcome.output.head), ran.detail,
      tail(ran.outcome.error.tail, 500))};
}

}  // namespace judged
