#pragma once

#include "base/fields.hpp"
#include "judged/service/core.hpp"
#include "judged/service/exchange.hpp"

namespace judged {

// The requests of the service group: jobs that bring their own tests, and their network calls. Nothing of
// them is stored.
class Jobs {
 public:
  explicit Jobs(Core& core);

  // Returns false if the request is none of these.
  bool handle(Exchange& exchange);

 private:
  void capacity(Fields& arguments, Exchange& exchange);
  void put_files(Fields& arguments, Exchange& exchange);
  void judge_job(Fields& arguments, Exchange& exchange);
  void run_job(Fields& arguments, Exchange& exchange);
  void match(Fields& arguments, Exchange& exchange);
  void take_call(Fields& arguments, Exchange& exchange);
  void answer_call(Fields& arguments, Exchange& exchange);

  Core& core_;
  std::filesystem::path folders_;
};

// Judges the request's attachment outside any quota, and answers with all that there is to tell. Takes
// `lang` or `file_name`, and refuses any argument that nothing has read by then.
void judge_openly(Core& core, std::shared_ptr<const Problem> problem, Lane lane,
                  const GradingOptions& options, Fields& arguments, Exchange& exchange);

}  // namespace judged
