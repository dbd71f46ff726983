#include "judged/functions/job.hpp"

#include <fmt/core.h>

#include "judged/functions/redaction.hpp"
#include "judged/functions/relay.hpp"
#include "judged/host/log.hpp"

namespace judged::functions {
namespace {

struct Conclusion {
  Status status{Status::IE};
  PrintedResult result;
  std::string message;
};

Conclusion conclusion_of(const Evaluation& evaluation, const Problem& problem) {
  const auto failed = [&](Status status, const std::string& why) {
    return Conclusion{status,
                      {.status = status == Status::TLE ? "TimeLimitExceeded" : "SystemError"},
                      std::string{trim(why + " " + evaluation.solution.death)}};
  };
  const auto& result = evaluation.result;
  if (!result || !result->fault.empty()) {
    const Status status = evaluation.solution.timed_out ? Status::TLE : Status::IE;
    if (result) return failed(result->doubtful ? status : Status::IE, result->fault);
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
    return failed(Status::IE, fmt::format("The evaluator gave {} points of {}. Raise total_score.", score,
                                          problem.total_score));
  }
  return {status_named(result->status).value_or(score == problem.total_score ? Status::AC : Status::WA),
          *result, evaluation.solution.death};
}

std::string end_state_fields(Status status, std::string_view details) {
  const bool finished =
      status == Status::AC || status == Status::WA || status == Status::PE || status == Status::OLE;
  return to_text({{"end_state", finished ? "finished" : "error"}, {"details", redacted(details)}});
}

void record_evaluation(const Evaluation& evaluation, const Entry& entry, Judgement& judgement) {
  const auto [status, result, message] = conclusion_of(evaluation, *entry.problem);
  if (status == Status::IE)
    log::error(fmt::format("the evaluator of {} ended in IE. {}", entry.problem->id, message));
  judgement.final_status = status;
  judgement.score = result.hundredths / 100.0;
  judgement.points = {
      {status, evaluation.solution.cpu, evaluation.solution.peak_memory, judgement.score, message}};
  judgement.extras = end_state_fields(status, result.details);
  judgement.open_extras = to_text({{"evaluator",
                                    {{"status", result.status},
                                     {"hundredths", result.hundredths},
                                     {"details", result.details},
                                     {"stdout", evaluation.output},
                                     {"stderr", evaluation.error}}}});
}

Judgement judge_functions(const Judge& judge, const Entry& entry, int core) {
  Judgement judgement = judge.blank_judgement(entry);
  judge.note_fingerprint(entry, judgement);
  const auto failure = judge.with_retries("the evaluator of " + entry.problem->id, [&] {
    judge.require_host(*entry.problem->evaluator.value().program.language, "evaluator");
    Compilation compiled = judge.compile(entry, core);
    judgement.runtime_version = entry.language->version();
    if (compiled.program)
      return record_evaluation(evaluate(judge, entry, *compiled.program, core), entry, judgement);
    judgement.final_status = Status::CE;
    judgement.compile_output = std::move(compiled.diagnostics);
    judgement.extras = end_state_fields(Status::CE, "{}");
  });
  if (failure) {
    judgement.machine_failure = true;
    judgement.failure = *failure;
    judgement.points.resize(1);
  }
  return judgement;
}

}  // namespace

void start_job(const Judge& judge, Entry entry, ProgressListener on_progress,
               std::function<void(Judgement)> on_done) {
  const Lane lane = entry.lane;
  judge.scheduler().add(lane, [&judge, entry = std::move(entry), on_progress = std::move(on_progress),
                               on_done = std::move(on_done)](int core) {
    const auto abandoned = [&] { return entry.abandoned && entry.abandoned(); };
    if (abandoned()) return;
    on_progress(0, 1);
    Judgement judgement = judge_functions(judge, entry, core);
    if (abandoned() || !judge.executor().alive()) return;
    on_progress(1, 1);
    on_done(std::move(judgement));
  });
}

}  // namespace judged::functions
