#pragma once

#include "base/text.hpp"
#include "protocol/upload.hpp"

// A benchmark's sample, judged alike by judgectl and by a gateway.
namespace judged::protocol {

inline Json judge_sample(Client& client, const Json& entry, std::string python) {
  constexpr int kept_error_bytes = 400;
  return judge_uploaded(client, entry, std::move(python),
                        {{"lang", "python3"}, {"check_syntax", false}, {"keep_output", kept_error_bytes}});
}

// For a person. Empty if it passed.
inline std::string why_sample_failed(const Json& judged) {
  for (const Json& point : judged.value("points", Json::array())) {
    const std::string status = point.at("status");
    if (status == "AC" || status == "SKIPPED") continue;
    const std::vector<std::string> errors = split(point.value("stderr", ""), "\r\n");
    const bool python_says_why =
        !errors.empty() && (status == "RE" || point.value("stdout", "") == "failed\n");
    return "test " + to_text(point.at("point")) + ": " +
           (python_says_why ? errors.back() : point.value("message", status));
  }
  return judged.value("compile_output", "");
}

}  // namespace judged::protocol
