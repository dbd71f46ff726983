#pragma once

#include "judged/engine/engine.hpp"
#include "judged/graders/graders.hpp"
#include "judged/service/admission.hpp"
#include "judged/service/catalog.hpp"
#include "judged/service/routes.hpp"

namespace judged {

// The requests for jobs outside any quota, whose callers are told all that there is to tell. Nothing of them
// is stored.
class Jobs {
 public:
  // Adds its requests to `routes`.
  Jobs(Routes& routes, const Config& config, const Catalog& catalog, Admission& admission, Graders& graders,
       Engine& engine);

 private:
  void run_job(Fields& arguments, Exchange& exchange);
  void put_files(Fields& arguments, Exchange& exchange);
  void judge_job(Fields& arguments, Exchange& exchange);
  void judge(Fields& arguments, Exchange& exchange);
  // Takes `lang` or `file_name`, and refuses any argument that nothing has read by then.
  void judge_attachment(std::shared_ptr<const Problem> problem, const Lane& lane,
                        const GradingOptions& options, Fields& arguments, Exchange& exchange);

  const Config& config_;
  const Catalog& catalog_;
  Admission& admission_;
  Graders& graders_;
  Engine& engine_;
  std::filesystem::path folders_;
};

// take_call and answer_call, by which a gateway carries the network calls of jobs.
void add_call_requests(Routes& routes, Outgoing& outgoing);

}  // namespace judged
