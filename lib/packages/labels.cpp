#include "packages/labels.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace judged::packages {
namespace {

std::string unmet_by_points(const Expectation& expected, const Json& points) {
  bool found = expected.required.empty();
  for (const Json& point : points) {
    const std::size_t number = point.at("point");
    const std::string status = point.at("status");
    if (status == "SKIPPED" || (!expected.tests.empty() && !expected.tests.contains(number))) continue;
    if (status == "IE" || (!expected.permitted.empty() && !expected.permitted.contains(status))) {
      const std::string message = point.value("message", "");
      return fmt::format("test {} is {}{}", number, status,
                         message.empty() ? "" : ": " + std::string{head(trim(message), 200)});
    }
    found |= expected.required.contains(status);
  }
  return found ? "" : "no test is " + join({expected.required.begin(), expected.required.end()}, " or ");
}

std::string unmet_by_score(const Expectation& expected, const Json& judged) {
  constexpr double slack = 1e-6;
  double score = judged.at("score");
  if (!expected.scored_group.empty()) {
    const Json groups = judged.value("groups", Json::array());
    const auto group = std::ranges::find_if(
        groups, [&](const Json& each) { return each.at("name") == expected.scored_group; });
    if (group != groups.end()) score = group->at("score");
  }
  if (score < expected.min_score.value_or(score) - slack ||
      score > expected.max_score.value_or(score) + slack ||
      (expected.below_best_score && score > judged.at("total_score").get<double>() - slack))
    return fmt::format("it scores {:g}", score);
  return "";
}

}  // namespace

Expectation::Verdicts verdicts_named(const Words& names) {
  Expectation::Verdicts verdicts;
  for (const std::string& name : names) {
    verdicts.insert(name == "RTE" ? "RE" : name);
    // Judges differ over which of the two an output limit is.
    if (name == "RTE") verdicts.insert({"MLE", "OLE"});
    if (name == "WA") verdicts.insert({"PE", "OLE"});
  }
  return verdicts;
}

Expectation expecting(const Words& required, const Words& also_permitted) {
  Expectation expected{.permitted = verdicts_named(required), .required = verdicts_named(required)};
  expected.permitted.merge(verdicts_named(also_permitted));
  expected.permitted.insert("AC");
  return expected;
}

std::string unmet_expectation(const std::vector<Expectation>& expectations, const Json& judged) {
  if (judged.value("machine_failure", false))
    return "the judge failed: " + judged.value("message", "see judged's log");
  if (judged.at("final_status") == "CE") {
    const Words lines = split(judged.value("compile_output", ""), "\n");
    const auto error = std::ranges::find_if(
        lines, [](const std::string& line) { return line.find("rror") != std::string::npos; });
    return "it does not compile" + (error == lines.end() ? "" : ": " + std::string{head(*error, 200)});
  }
  for (const Expectation& expected : expectations) {
    for (const std::string& fault :
         {unmet_by_points(expected, judged.at("points")), unmet_by_score(expected, judged)}) {
      if (!fault.empty()) return fault;
    }
  }
  return "";
}

}  // namespace judged::packages
