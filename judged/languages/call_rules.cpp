#include "judged/languages/call_rules.hpp"

#include <cstring>

#include "base/fields.hpp"
#include "base/text.hpp"

namespace judged {
namespace {

using sandbox::ArgumentTest;
using sandbox::Decision;

Words words_under(Fields& fields, const std::string& key) {
  return split(join(fields.texts(key).value_or(Words{}), " "));
}

Decision failing_with(const std::string& error) {
  for (int number = 1; number < 256; ++number) {
    if (const char* known = ::strerrorname_np(number); known != nullptr && error == known)
      return {Decision::Kind::fail, number};
  }
  throw BadValue{in_quotes(error) + " is no error name, such as EPERM"};
}

std::optional<Decision> failure_under(Fields& fields, const std::string& key) {
  const auto error = fields.text(key);
  return error ? std::optional{failing_with(*error)} : std::nullopt;
}

std::vector<ArgumentTest> tests_of(Fields& rule) {
  using Kind = ArgumentTest::Kind;
  const auto index = static_cast<unsigned>(rule.integer("argument", 0, 5).value_or(0));
  std::vector<ArgumentTest> tests;
  for (const auto& [key, kind] :
       {std::pair{"equals", Kind::equals}, std::pair{"differs_from", Kind::differs},
        std::pair{"below", Kind::below}, std::pair{"above", Kind::above},
        std::pair{"has_none_of", Kind::has_none_of}, std::pair{"has_any_of", Kind::has_any_of}}) {
    for (const std::string& value : words_under(rule, key))
      tests.push_back({index, kind, std::stoull(value, nullptr, 0)});
  }
  return tests;
}

}  // namespace

CallRules::CallRules(const std::filesystem::path& runtimes_dir, const Words& names, const Words& pretended) {
  for (const std::string& name : names) read(runtimes_dir / "syscalls" / (name + ".yaml"));
  for (const std::string& call : pretended) {
    std::erase_if(rules_, [&](const Rule& rule) { return rule.usual.call == call; });
    rules_.push_back({{call, {Decision::Kind::fail, 0}}});
  }
}

void CallRules::read(const std::filesystem::path& file) {
  Fields fields = Fields::from_file(file);
  for (const std::string& call : words_under(fields, "replaces"))
    std::erase_if(rules_, [&](const Rule& rule) { return rule.usual.call == call; });
  for (const std::string& call : words_under(fields, "allow"))
    rules_.push_back({{call, {Decision::Kind::allow}}});
  for (const std::string& call : words_under(fields, "attack"))
    rules_.push_back({{call, {Decision::Kind::end_run}}});
  Fields failures = fields.section("fail");
  for (const std::string& error : failures.keys()) {
    for (const std::string& call : words_under(failures, error))
      rules_.push_back({{call, failing_with(error)}});
  }
  for (Fields& rule : fields.sections("by_argument")) {
    const Decision decision = rule.flag("attack") == true ? Decision{Decision::Kind::end_run}
                                                          : failure_under(rule, "fail").value_or(Decision{});
    Fields also = rule.section("and");
    const std::vector<ArgumentTest> further = tests_of(also);
    if (rule.has("and") && further.size() != 1) rule.reject("and", "one test of another argument");
    for (const ArgumentTest& test : tests_of(rule)) {
      rules_.push_back(
          {{rule.required_text("call"), decision, test}, failure_under(rule, "with_host_files")});
      if (!further.empty()) rules_.back().usual.and_if = further[0];
    }
    also.refuse_unknown();
    rule.refuse_unknown();
  }
  otherwise_ = failure_under(fields, "otherwise").value_or(otherwise_);
  fields.refuse_unknown();
}

const CallRules::Filters& CallRules::filters(bool with_host_files, const sandbox::Means& means) const {
  const std::lock_guard lock{mutex_};
  std::optional<Filters>& compiled = compiled_.at(with_host_files ? 1 : 0);
  if (compiled) return *compiled;
  std::vector<sandbox::CallRule> rules;
  for (const Rule& rule : rules_) {
    rules.push_back(rule.usual);
    if (with_host_files && rule.with_host_files) rules.back().decision = *rule.with_host_files;
  }
  return compiled.emplace(
      Filters{compile_filter(rules, otherwise_, means), compile_keeper_filter(rules, means)});
}

}  // namespace judged
