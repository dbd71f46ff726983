#pragma once

#include "judged/service/rejudger.hpp"
#include "judged/service/routes.hpp"
#include "judged/service/state_watch.hpp"
#include "judged/service/submissions.hpp"

// The requests behind judgectl, by what they are about.
namespace judged {

// What `status` and `doctor` look at.
struct Observed {
  const Config& config;
  const Executor& executor;
  const Compiler& compiler;
  const Engine& engine;
  const Admission& admission;
  InputCache& inputs;
  Ledger& ledger;
  Rejudger& rejudger;
  StateWatch& watch;
};

// status, doctor, reload, and the services' capacity.
void add_health_requests(Routes& routes, Catalog& catalog, Observed observed);
// submissions, show and rejudge.
void add_submission_requests(Routes& routes, Catalog& catalog, Ledger& ledger, Rejudger& rejudger);
// report, find_problems, and those whose names start with run_.
void add_run_requests(Routes& routes, const Config& config, const Catalog& catalog, Ledger& ledger,
                      RunLog& log, Submissions& submissions);

}  // namespace judged
