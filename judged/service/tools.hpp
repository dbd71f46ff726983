#pragma once

#include "base/fields.hpp"
#include "judged/service/submissions.hpp"

namespace judged {

// The seven tools and their rules.
class Tools {
 public:
  Tools(Core& core, Submissions& submissions) : core_{core}, submissions_{submissions} {}

  // Returns false if the request is none of theirs.
  bool handle(Exchange& exchange);

 private:
  struct Request {
    ToolCall call;
    Fields arguments;
    std::string attachment;
  };

  struct Attempt {
    std::shared_ptr<const Problem> problem;
    const Language& language;
    std::string code;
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

  Core& core_;
  Submissions& submissions_;
};

}  // namespace judged
