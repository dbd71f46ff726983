#pragma once

#include <map>

#include "judgectl/solve/conversation.hpp"

namespace judged::ctl {

// For a million tokens.
struct Price {
  double prompt{};
  double completion{};
};

// Every run on every problem.
struct Campaign {
  std::string socket;
  std::filesystem::path folder;
  std::vector<PlannedRun> runs;
  Words problem_ids;
  ConversationRules rules;
  std::map<std::string, Price> prices;  // by model
  std::size_t at_once{};
};

struct CampaignTally {
  std::size_t done_before{};
  std::map<std::string, std::size_t> endings;        // of all that are done
  std::map<std::string, std::size_t> interruptions;  // by cause
  std::size_t turns_without_usage{};
};

// Holds the conversations that have not ended yet, shows progress, and tells judged of each.
CampaignTally carry_on(const Campaign& campaign, Endpoint& endpoint);

}  // namespace judged::ctl
