#pragma once

#include "base/fields.hpp"
#include "judged/service/rejudger.hpp"
#include "judged/service/state_watch.hpp"
#include "judged/service/submissions.hpp"

namespace judged {

// The requests behind judgectl.
class Admin {
 public:
  Admin(Core& core, Submissions& submissions, StateWatch& watch)
      : core_{core}, submissions_{submissions}, watch_{watch}, rejudger_{core} {}

  // Returns false if the request is none of these.
  bool handle(Exchange& exchange);

 private:
  // A reply of null means that it is sent otherwise.
  Json status(Fields& arguments, Exchange& exchange);
  Json reload(Fields& arguments, Exchange& exchange);
  Json doctor(Fields& arguments, Exchange& exchange);
  Json judge(Fields& arguments, Exchange& exchange);
  Json list_submissions(Fields& arguments, Exchange& exchange);
  Json show(Fields& arguments, Exchange& exchange);
  Json rejudge(Fields& arguments, Exchange& exchange);
  Json report(Fields& arguments, Exchange& exchange);
  Json run_create(Fields& arguments, Exchange& exchange);
  Json run_list(Fields& arguments, Exchange& exchange);
  Json run_reset(Fields& arguments, Exchange& exchange);

  std::string whole_id(const std::string& start);

  Core& core_;
  Submissions& submissions_;
  StateWatch& watch_;
  Rejudger rejudger_;
  Micros started_{time_now()};
};

}  // namespace judged
