#include "judged/graders/functions/job.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "judged/graders/functions/redaction.hpp"
#include "judged/graders/functions/relay.hpp"

namespace judged::functions {
namespace {

struct Conclusion {
  Verdict status{Verdict::IE};
  PrintedResult result;
  std::string message;
};

Conclusion conclusion_of(const Evaluation& evaluation, const Problem& problem) {
  const auto failed = [&](Verdict status, const std::string& why) {
    return Conclusion{status,
                      {.status = status == Verdict::TLE ? "TimeLimitExceeded" : "SystemError"},
                      std::string{trim(why + " " + evaluation.solution.death)}};
  };
  const auto& result = evaluation.result;
  if (!result || !result->fault.empty()) {
    const Verdict status = evaluation.solution.timed_out ? Verdict::TLE : Verdict::IE;
    if (result) return failed(result->doubtful ? status : Verdict::IE, result->fault);
    if (evaluation.out_of_time) {
      return failed(
          status,
          fmt::format("The evaluator passed its time limit of {} s, or was silent for its first {} s.",
                      to_seconds(problem.evaluator.value().program.limits.wall),
                      to_seconds(startup_patience)));
    }
    return failed(status, "The evaluator gave no result. " + evaluation.evaluator_ending);
  }
  const double score = result->hundredths / 100.0;
  if (score > problem.total_score) {
    return failed(Verdict::IE, fmt::format("The evaluator gave {} points of {}. Raise total_score.", score,
                                           problem.total_score));
  }
  return {status_named(result->status).value_or(score == problem.total_score ? Verdict::AC : Verdict::WA),
          *result, evaluation.solution.death};
}

void record_evaluation(const Evaluation& evaluation, const Entry& entry, Result& judgement) {
  const auto [status, result, message] = conclusion_of(evaluation, *entry.problem);
  if (status == Verdict::IE)
    log::error(fmt::format("the evaluator of {} ended in IE. {}", entry.problem->id, message));
  judgement.verdict = status;
  judgement.score = result.hundredths / 100.0;
  judgement.tests = {
      {status, evaluation.solution.cpu, evaluation.solution.peak_memory, judgement.score, message}};
  judgement.evaluator = {
      std::make_shared<Json>(redacted(result.details)),
      {{result.status, result.hundredths, result.details, evaluation.output, evaluation.error}}};
}

Result judge_functions(const Judge& judge, const Entry& entry, int core) {
  Result judgement = judge.blank_judgement(entry);
  judge.note_fingerprint(entry, judgement);
  const auto failure = judge.with_retries("the evaluator of " + entry.problem->id, [&] {
    judge.require_host(*entry.problem->evaluator.value().program.language, "evaluator");
    Compilation compiled = judge.compile(entry, core);
    judgement.runtime_version = entry.language->version();
    if (compiled.program)
      return record_evaluation(evaluate(judge, entry, *compiled.program, core), entry, judgement);
    judgement.verdict = Verdict::CE;
    judgement.compile_output = std::move(compiled.diagnostics);
    judgement.evaluator.emplace();
  });
  if (failure) {
    judgement.failure = {.message = *failure};
    judgement.tests.resize(1);
  }
  return judgement;
}

}  // namespace

void start_job(const Judge& judge, Entry entry, ProgressListener on_progress,
               std::function<void(Result)> on_done) {
  const Lane lane = entry.lane;
  judge.scheduler().add(lane, [&judge, entry = std::move(entry), on_progress = std::move(on_progress),
                               on_done = std::move(on_done)](int core) {
    const auto abandoned = [&] { return entry.abandoned && entry.abandoned(); };
    if (abandoned()) return;
    on_progress(0, 1);
    Result judgement = judge_functions(judge, entry, core);
    if (abandoned() || !judge.executor().alive()) return;
    on_progress(1, 1);
    on_done(std::move(judgement));
  });
}

}  // namespace judged::functions
