#pragma once

#include "base/fields.hpp"
#include "judged/service/submissions.hpp"
#include "judged/service/trials.hpp"

namespace judged {

// The seven tools and their rules.
class Tools {
 public:
  Tools(const Config& config, const Catalog& catalog, Admission& admission, Ledger& ledger, RunLog& log,
        Submissions& submissions, Trials& trials)
      : config_{config},
        catalog_{catalog},
        admission_{admission},
        ledger_{ledger},
        log_{log},
        submissions_{submissions},
        trials_{trials} {}

  // Returns false if the request is none of theirs.
  bool handle(Exchange& exchange);

 private:
  struct Request {
    ToolCall call;
    Fields arguments;
    std::string attachment;
  };

  void require_token(const std::string& run_id, const std::string& token);
  void admit(const RunIdentity& run);
  Attempt read_attempt(Request& request);

  void list_problems(Request& request);
  void init_problem(Request& request);
  void init_done(Request& request);
  void get_problem(Request& request);
  void run_test(Request& request);
  void submit_code(Request& request);
  void get_result(Request& request);
  void get_statistics(Request& request);
  void log_refusal(Request& request);

  const Config& config_;
  const Catalog& catalog_;
  Admission& admission_;
  Ledger& ledger_;
  RunLog& log_;
  Submissions& submissions_;
  Trials& trials_;
};

}  // namespace judged
