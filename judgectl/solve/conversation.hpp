#pragma once

#include "judgectl/solve/endpoint.hpp"
#include "judgectl/solve/judge_desk.hpp"

namespace judged::ctl {

struct ConversationRules {
  int max_turns{};
  std::optional<std::uint64_t> max_tokens;  // that the model may write in all
  bool offers_tools{};
  Json parameters = Json::object();  // of each request, such as temperature
  std::string instructions;          // from judged's config, if it has any
};

// Takes the transcript from where it stands to its ending. Throws Interruption.
void converse(const ConversationRules& rules, const PlannedRun& run, Endpoint& endpoint,
              const JudgeDesk& desk, Transcript& transcript);

}  // namespace judged::ctl
