#pragma once

#include "judged/engine/engine.hpp"
#include "judged/graders/graders.hpp"
#include "judged/service/admission.hpp"
#include "judged/service/tool_call.hpp"

namespace judged {

// Serves run_test: a run on public input, of which everything may be shown.
class Trials {
 public:
  Trials(const Config& config, Admission& admission, Ledger& ledger, const Graders& graders, Engine& engine)
      : config_{config}, admission_{admission}, ledger_{ledger}, graders_{graders}, engine_{engine} {}

  void start(ToolCall& call, Attempt attempt, Fields& arguments, std::string attachment);

 private:
  const Config& config_;
  Admission& admission_;
  Ledger& ledger_;
  const Graders& graders_;
  Engine& engine_;
};

}  // namespace judged
