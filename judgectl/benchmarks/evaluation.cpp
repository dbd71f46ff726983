#include "judgectl/benchmarks/evaluation.hpp"

#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/fences.hpp"
#include "base/in_order.hpp"

namespace judged::ctl {
namespace {

// A reply without a fence is all code.
std::string code_in_reply(std::string_view reply, const std::string& language,
                          const std::string& entry_point) {
  const std::string_view answer = answer_in(reply);
  // After a prompt that has opened the block, only the closing fence comes.
  const std::size_t fence = answer.find("\n```");
  if (fence != std::string_view::npos && answer.find("```") == fence + 1 &&
      answer.rfind("```") == fence + 1 && trim(answer.substr(fence + 4, 1)).empty() &&
      !trim(answer.substr(0, fence)).ends_with(':'))
    return std::string{answer.substr(0, fence + 1)};
  const std::vector<FencedBlock> blocks = fenced_blocks(answer);
  if (blocks.empty()) return std::string{answer};
  return code_among(blocks, language, entry_point.empty() ? "" : "def " + entry_point + "(").value_or("");
}

bool has_fence(const std::string& code) {
  return code.find("\n```") != std::string::npos || !fenced_blocks(code).empty();
}

// CodeContests numbers them.
std::string language_id(const std::string& name) {
  static const std::map<std::string, std::string> by_number{
      {"1", "python2"}, {"2", "cpp"}, {"3", "python3"}, {"4", "java"}};
  return by_number.contains(name) ? by_number.at(name) : usual_language_id(name);
}

}  // namespace

Evaluation::Evaluation(const TaskSet& tasks, SampleReader& samples, EvalOptions options, Scoreboard& scores)
    : tasks_{tasks}, samples_{samples}, options_{std::move(options)}, scores_{scores}, states_(tasks.size()) {
  for (; const auto sample = samples_.next(); ++total_) {
    scores_.preview(*sample);
    nulls_ += sample->code ? 0 : 1;
    fenced_ += sample->code && has_fence(*sample->code) ? 1 : 0;
    without_language_ += language_named_for(*sample) ? 0 : 1;
  }
  samples_.rewind();
}

void Evaluation::resume(const std::string& path) {
  ResultsFile& results = results_.emplace(path);
  const bool older_ones_hold =
      !tasks_.benchmark().has_new_rules && !options_.extracts && !options_.memory_mb && !options_.language;
  std::size_t older = 0;
  while ((first_without_result_ = samples_.next())) {
    const Sample& sample = *first_without_result_;
    const auto earlier = results.earlier_result();
    if (!earlier) break;
    const bool is_older = earlier->fingerprint != fingerprint(sample);
    if (is_older && earlier->fingerprint != fingerprint(sample, Version::first)) results.refuse_line();
    older += is_older ? 1 : 0;
    if (older > 0 && !older_ones_hold) continue;
    scores_.count(sample, earlier->passes);
    ++done_;
  }
  results.end_earlier_results();
  if (older == 0) return;
  const std::string whose =
      fmt::format("{} in {} came from an earlier version of judged", counted(older, "result"), path);
  about_older_results_ = whose + ". Its rules for this set still hold, so they were resumed.";
  if (older_ones_hold) return;
  if (done_ > 0) results.refuse_line();
  about_older_results_ =
      whose + ", whose rules for this set differed. They were judged again, and the old ones are in " +
      results.set_earlier_results_aside() + ".";
  samples_.rewind();
  first_without_result_.reset();
}

void Evaluation::judge_rest(const SampleJudge& judge, const std::function<void()>& on_result) {
  const auto next = [this] {
    return first_without_result_ ? std::exchange(first_without_result_, std::nullopt) : samples_.next();
  };
  // Each holds on to its latest task, which the next sample is likely to need.
  const auto make_worker = [&] {
    return [this, judge, task = std::shared_ptr<const Task>{}](Sample sample) mutable {
      task = load(sample.task);
      return judge_one(judge, task, std::move(sample));
    };
  };
  work_in_order(judge.at_once, next, make_worker, [&](const JudgedSample& judged) {
    if (results_) results_->append(judged, fingerprint(judged.sample));
    scores_.count(judged.sample, judged.passes());
    ++done_;
    on_result();
  });
}

Words Evaluation::warnings() const {
  Words all;
  if (!about_older_results_.empty()) all.push_back(about_older_results_);
  if (fenced_ > 0 && !options_.extracts)
    all.push_back(fmt::format(
        "There are Markdown fences in {}, judged here as code. --extract takes the code out of chat replies.",
        counted(fenced_, "sample")));
  if (samples_.empty_lists() > 0)
    all.push_back(fmt::format("The list of code is empty in {}, which no score counts.",
                              counted(samples_.empty_lists(), "row")));
  if (nulls_ > 0)
    all.push_back(fmt::format("The code is null in {}, counted here as failed.", counted(nulls_, "sample")));
  if (without_language_ > 0 && tasks_.benchmark().takes_any_language)
    all.push_back(
        fmt::format("No language is given for {}, judged here as Python. Use --lang, or the key `language`.",
                    counted(without_language_, "sample")));
  return all;
}

std::optional<std::string> Evaluation::language_named_for(const Sample& sample) const {
  const auto named_in = [](const RawFields& fields) {
    const auto found = fields.find("language");
    return found == fields.end() || found->second == "null" ? std::nullopt
                                                            : std::optional{unwrapped(found->second)};
  };
  if (auto own = named_in(sample.others)) return own;
  return options_.language ? options_.language : named_in(tasks_.fields(sample.task));
}

JudgedSample Evaluation::judge_one(const SampleJudge& judge, const std::shared_ptr<const Task>& task,
                                   Sample sample) const {
  const Json& entry = task->draft.entry;
  Source source{.language = task->language.empty() ? "python3" : task->language};
  if (tasks_.benchmark().takes_any_language)
    source.language = language_id(language_named_for(sample).value_or("python3"));
  if (entry.contains("compiler_options") && (source.language == "cpp" || !task->language.empty()))
    source.options = entry.at("compiler_options").get<Words>();
  if (task->whole_program && options_.extracts)
    throw UsageError{tasks_.name() +
                     "'s samples continue a prompt, so --extract cannot make a reply fit. Give completions."};

  JudgedSample judged{std::move(sample), {Verdict::CE, "the sample has no code"}};
  const std::optional<std::string>& given = judged.sample.code;
  if (given && options_.extracts)
    judged.extracted = code_in_reply(*given, source.language, task->entry_point);
  if (given && (!judged.extracted || !trim(*judged.extracted).empty())) {
    const bool must_come_first = judged.extracted && trim(*judged.extracted).starts_with("from __future__");
    source.code = (judged.sample.is_completion && !must_come_first ? task->prompt : "") +
                  judged.extracted.value_or(*given) + "\n";
    if (task->whole_program) source.code = task->whole_program(source.code);
    judged.verdict = judge.judge({task, &task->draft}, source);
  }
  if (tasks_.benchmark().has_base_score)
    judged.passed_base = judged.verdict.verdict == Verdict::AC || judged.verdict.failed_test > 1;
  return judged;
}

std::shared_ptr<const Task> Evaluation::load(std::size_t task) {
  TaskState& state = states_[task];
  const std::scoped_lock lock{state.loading};
  if (auto shared = state.loaded.lock()) return shared;
  Task loaded = tasks_.load(task);
  if (loaded.draft.tests.empty()) {
    throw Refusal{
        "bad_input",
        "The task " + in_quotes(tasks_.id(task)) +
            " has no usable tests, or is interactive. Remove its samples, and run this command again."};
  }
  Json& entry = loaded.draft.entry;
  entry["stop_at_first_failure"] = true;
  if (!loaded.own_checker.empty()) entry["checker"] = loaded.own_checker;
  if (options_.time_limit) set_time_limit(loaded.draft, *options_.time_limit);
  if (options_.memory_mb) entry["memory_limit_kb"] = static_cast<int>(*options_.memory_mb * 1024);
  auto shared = std::make_shared<const Task>(std::move(loaded));
  state.loaded = shared;
  return shared;
}

std::string Evaluation::fingerprint(const Sample& sample, Version version) {
  std::string& task_digest = states_[sample.task].digest;
  if (task_digest.empty()) task_digest = tasks_.digest(sample.task);
  Digest digest;
  digest.add(fmt::format("{} {} {} ", task_digest, options_.time_limit.value_or(0), sample.is_completion));
  digest.add(sample.code.value_or(""));
  if (version == Version::current) {
    digest.add(to_text({sample.code.has_value(), options_.extracts, options_.memory_mb.value_or(0),
                        options_.language.value_or(""), sample.others}));
  }
  return digest.finish().substr(0, 16);
}

}  // namespace judged::ctl
