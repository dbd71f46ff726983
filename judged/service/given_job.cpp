#include "judged/service/given_job.hpp"

#include <fmt/core.h>

#include "judged/bank/problem.hpp"
#include "judged/graders/plain_run.hpp"
#include "protocol/job_check.hpp"
#include "protocol/refusal.hpp"

namespace judged {
namespace {

using protocol::Refusal;

const Language& language_of(Source& source, const Languages& languages) {
  const Language* found = language_named(languages, source.language);
  if (found == nullptr) {
    throw Refusal{"bad_request",
                  fmt::format("The language {} is not on. Set lang to one of: {}.",
                              in_quotes(source.language), join(ids_of(languages))),
                  protocol::language_reason};
  }
  source.language = found->id;
  return *found;
}

}  // namespace

std::shared_ptr<Grader> grader_of(Job job, const Languages& languages, const Graders& graders) {
  const Language& language = language_of(job.source, languages);
  protocol::check_job(job, runtime_of(language));
  if (auto* run = std::get_if<PlainRun>(&job.work))
    return plain_run_grader(language, std::move(job.source), std::move(*run));
  if (!language.for_solutions)
    throw Refusal{"bad_request", language.id + " serves only plain runs. Use run in place of judge.",
                  protocol::language_reason};
  auto& given = std::get<GivenTests>(job.work);
  const Language* of_checker = given.checker ? &language_of(given.checker->source, languages) : nullptr;
  Problem problem = problem_of(given, language, languages);
  if (given.checker) {
    std::vector<File> lent;
    for (std::string& name :
         lent_files((problem.checker ? problem.checker : problem.interactor).value().convention))
      lent.push_back({std::move(name)});
    protocol::check_source(given.checker->source, runtime_of(*of_checker), given.checker->limits.memory,
                           lent);
  }
  return graders.for_given_tests(std::move(problem), language, std::move(job.source), std::move(given));
}

}  // namespace judged
