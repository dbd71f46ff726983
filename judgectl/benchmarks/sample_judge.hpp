#pragma once

#include "judgectl/remote/gateway_client.hpp"
#include "packages/draft.hpp"
#include "protocol/sample.hpp"

namespace judged::ctl {

using protocol::SampleVerdict;

// Where samples are judged.
struct SampleJudge {
  using SharedDraft = std::shared_ptr<const packages::Draft>;  // the same draft has the same pointer

  std::function<SampleVerdict(const SharedDraft&, const Source&)> attempt;
  std::size_t at_once{};  // how many samples keep it busy

  // Never IE: it tries again, and in the end throws. Each thread needs a copy of the judge.
  SampleVerdict judge(const SharedDraft& draft, const Source& source) const;
};

SampleJudge daemon_judge(const std::string& socket, std::optional<std::size_t> at_once);
SampleJudge cluster_judge(const GatewayClient& gateway, std::optional<std::size_t> at_once);

}  // namespace judged::ctl
