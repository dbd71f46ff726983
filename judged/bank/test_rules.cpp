#include "judged/bank/entry_parts.hpp"

#include "base/text.hpp"
#include "model/yes_no_tokens.hpp"

namespace judged {

Comparison read_comparison(Fields& problem) {
  Fields options = problem.has_section("checker") ? problem.section("checker") : Fields{};
  const auto type = problem.has_section("checker") ? options.text("type") : problem.text("checker");
  const std::string name = lower_case(type.value_or("tokens"));
  static const std::map<std::string, WholeTextRule> whole_text_rules{
      {"decimal_lines", same_decimal_lines},
      {"line_sets", same_line_sets},
      {"unordered_tokens", same_unordered_tokens},
      {"close_tokens", same_close_tokens},
      {"yes_no_tokens", same_yes_no_tokens},
      {"trimmed", same_when_trimmed},
      {"contains", contains_answer},
      {"json", same_json},
      {"wrapped_json", same_wrapped_json}};
  Comparison comparison;
  if (name == "tokens") {
    comparison = {.absolute = options.number("absolute", 0, 1e300),
                  .relative = options.number("relative", 0, 1e300),
                  .ignore_case = options.flag("ignore_case").value_or(false),
                  .same_whitespace = options.flag("same_whitespace").value_or(false),
                  .same_lines = options.flag("same_lines").value_or(false)};
  } else if (name == "tokens_by_line") {
    comparison.same_lines = true;
  } else if (name == "exact_lines") {
    comparison = {.unit = Comparison::Unit::exact_lines,
                  .ignore_blank_end = options.flag("ignore_blank_end").value_or(false)};
  } else if (name == "lines" || name == "exact") {
    comparison.unit = name == "lines" ? Comparison::Unit::lines : Comparison::Unit::bytes;
  } else if (whole_text_rules.contains(name)) {
    comparison.whole_text_rule = whole_text_rules.at(name);
  } else {
    problem.reject("checker",
                   "tokens, lines, exact_lines, exact, tokens_by_line, unordered_tokens, decimal_lines, "
                   "line_sets, close_tokens, yes_no_tokens, trimmed, contains, json, wrapped_json, "
                   "or of the type custom");
  }
  options.refuse_unknown();
  return comparison;
}

Comparison comparison_named(const std::string& name) {
  const Json entry{{"checker", name}};
  Fields fields{entry};
  return read_comparison(fields);
}

TestRules read_rules(Fields& fields, const Problem& problem, TestRules otherwise) {
  TestRules rules = std::move(otherwise);
  rules.limits = read_limits(fields, rules.limits);
  if (problem.checker || problem.interactor) {
    if (auto arguments = fields.words("checker_args")) rules.checker_args = std::move(arguments);
  } else if (fields.has("checker")) {
    rules.comparison = read_comparison(fields);
  } else {
    fields.section("checker");  // so that an error lists the key
  }
  return rules;
}

}  // namespace judged
