#include "report/run.hpp"

#include <algorithm>

namespace judged::report {
namespace {

enum class Answer { refusal, pending, machine_failure, result };

// judge0-mcp's lines have no `refused`, so their verdict has to tell.
bool is_refusal(const LogLine& line) {
  if (line.refused == true || line.written_by_judged()) return line.refused == true;
  return std::ranges::any_of(std::array{"error", "reject", "refus", "duplicate"},
                             [&](const char* word) { return line.remark.starts_with(word); });
}

// What the line says of a program that was sent for judging.
Answer answer_of(const LogLine& line) {
  // Only the flag tells a machine failure from a checker's IE, which is a result.
  if (line.machine_failure.value_or(line.has_ie_points || line.verdict == Verdict::IE)) {
    return Answer::machine_failure;
  }
  if (is_refusal(line)) return Answer::refusal;
  if (line.pending == true || line.remark == "pending") return Answer::pending;
  const bool judged = line.verdict || line.score > 0 || line.test_summary.names_a_status() ||
                      (line.written_by_judged() && !line.remark.empty());
  return judged ? Answer::result : Answer::refusal;
}

bool ran_test(const LogLine& line) {
  return line.tool == "run_test" && !is_refusal(line) &&
         (line.written_by_judged() || line.has_verdict_or_remark());
}

// 0 if the line does not say what was asked for.
std::size_t poll_digest_of(const LogLine& line) {
  const std::string& arguments = line.submission_id.empty() ? line.args_digest : line.submission_id;
  return arguments.empty() ? 0 : std::hash<std::string>{}(arguments);
}

bool same_attempt(const Submission& submission, const LogLine& line) {
  return line.submit_count && submission.submit_count == line.submit_count;
}

bool repeats_answer(const Submission& submission, const LogLine& line) {
  const bool same_answer =
      submission.result ? submission.result->verdict == line.verdict && submission.result->score == line.score
                        : answer_of(line) == Answer::machine_failure;
  const bool same_poll = submission.poll_digest != 0 && submission.poll_digest == poll_digest_of(line);
  return !submission.pending() && same_answer && (same_poll || same_attempt(submission, line));
}

// The pending submission that a get_result line answers, when no id says so.
Submission* match_poll(const std::vector<Submission*>& candidates, const LogLine& line) {
  Submission* oldest = nullptr;
  bool repeated = false;
  for (Submission* candidate : candidates) {
    repeated |= repeats_answer(*candidate, line);
    if (!candidate->pending()) continue;
    if (same_attempt(*candidate, line)) return candidate;
    if (oldest == nullptr || candidate->time < oldest->time) oldest = candidate;
  }
  return repeated ? nullptr : oldest;
}

}  // namespace

void Spending::add(const Spending& more) {
  for (const auto figure : {&Spending::prompt_tokens, &Spending::completion_tokens, &Spending::cost}) {
    if (const std::optional<double> amount = more.*figure)
      this->*figure = (this->*figure).value_or(0) + *amount;
  }
}

// Parallel submissions are logged as they end. Only our own submit_count is known to give their order, and
// only until a number comes again: it starts over when the ledger is replaced and the logs are kept.
std::vector<const Submission*> Work::by_attempt() const {
  std::vector<const Submission*> sorted;
  sorted.reserve(submissions.size());
  for (const Submission& submission : submissions) sorted.push_back(&submission);
  if (sorted.size() < 2) return sorted;
  const auto end = std::stable_partition(sorted.begin(), sorted.end(),
                                         std::not_fn(std::mem_fn(&Submission::machine_failure)));
  for (auto start = sorted.begin(); start != end;) {
    std::set<double> seen;
    const auto stop = std::find_if_not(start, end, [&](const Submission* one) {
      return one->in_ledger && one->submit_count && seen.insert(*one->submit_count).second;
    });
    std::ranges::sort(start, stop, {}, &Submission::submit_count);
    start = std::max(stop, start + 1);
  }
  return sorted;
}

void RunBuilder::add(const LogLine& line) {
  run_.has_lines = true;
  if (line.tool == "rejudge") return add_rejudge(line);
  if (line.tool == "declare" || line.tool == "conversation") return add_note(line);
  if (!run_.first_call) run_.first_call = line.time;
  run_.last_call = std::max(run_.last_call, line.time);

  if (line.tool == "submit_code" && answer_of(line) != Answer::refusal) {
    note_caller(line, Witness::judging_call);
    add_submit(line);
  } else if (ran_test(line)) {
    note_caller(line, Witness::judging_call);
    if (!line.problem.empty()) ++run_.problems[line.problem].run_tests;
  } else if (is_refusal(line) || line.tool == "submit_code" || line.tool == "run_test") {
    note_caller(line, Witness::refused_call);
  } else {
    note_caller(line, Witness::other_call);
    if (line.tool == "init_problem" || line.with_statement == true) add_init(line);
    if (line.tool == "get_result") add_poll(line);
  }
}

LoggedResult RunBuilder::result_of(const LogLine& line) {
  return {
      .time = line.time,
      .verdict = line.verdict,
      .labels = &*labels_.insert({line.first_error_type, line.lang, line.runtime_version, line.failed_points})
                      .first,
      .score = line.score,
      .total_score = line.total_score,
      .test_summary = line.test_summary,
      .by_evaluator = !line.end_state.empty()};
}

void RunBuilder::settle(Submission& submission, const LogLine& line) {
  if (!submission.pending()) return;
  const Answer answer = answer_of(line);
  submission.machine_failure = answer == Answer::machine_failure;
  if (answer == Answer::result) submission.result = result_of(line);
}

void RunBuilder::note_caller(const LogLine& line, Witness witness) {
  if (witness <= best_witness_ || line.model.empty()) return;
  best_witness_ = witness;
  run_.model = line.model;
  if (!line.mode.empty()) run_.mode = line.mode;
}

// An admin wrote it, not the model. A later one about a conversation replaces the earlier.
void RunBuilder::add_note(const LogLine& line) {
  if (is_refusal(line)) return;
  note_caller(line, Witness::other_call);
  run_.declared.insert(line.declared.begin(), line.declared.end());
  if (line.problem.empty()) return;
  Work& work = run_.problems[line.problem];
  work.ending = line.ending;
  work.spending = {line.prompt_tokens, line.completion_tokens, line.cost};
}

void RunBuilder::add_init(const LogLine& line) {
  if (line.problem.empty()) return;
  Work& work = run_.problems[line.problem];
  if (!work.first_init) work.first_init = line.time;
  work.found_other_files |= line.has_other_files;
}

void RunBuilder::add_submit(const LogLine& line) {
  if (Submission* known = find_submission(line.submission_id)) {
    // A result can overtake the line that announces it as pending, so the first answer stands.
    settle(*known, line);
  } else if (!line.problem.empty()) {
    settle(append_submission(line), line);
  }
}

void RunBuilder::add_poll(const LogLine& line) {
  const Answer answer = answer_of(line);
  if (line.written_by_judged() || answer == Answer::refusal || answer == Answer::pending) return;
  Submission* submission = find_submission(line.submission_id);
  if (submission == nullptr) {
    const auto candidates = poll_candidates(line);
    // With no candidate, the submit_code line was lost and this one stands in for it.
    const bool lost = candidates.empty() && !line.problem.empty();
    submission = lost ? &append_submission(line) : match_poll(candidates, line);
  }
  if (submission == nullptr || !submission->pending()) return;
  submission->poll_digest = poll_digest_of(line);
  settle(*submission, line);
}

void RunBuilder::add_rejudge(const LogLine& line) {
  const Answer answer = answer_of(line);
  Submission* submission = find_submission(line.submission_id);
  const std::string problem = submission != nullptr ? *places_.at(submission->id).problem : line.problem;
  if (answer == Answer::machine_failure) {
    run_.failed_rejudges.push_back({line.submission_id, problem, line.time});
  }
  if (answer != Answer::result) return;
  if (line.time) run_.last_rejudge[problem] = std::max(run_.last_rejudge[problem], *line.time);
  if (submission == nullptr || submission->machine_failure) return;
  submission->result = result_of(line);
  submission->rejudged = true;
}

Submission& RunBuilder::append_submission(const LogLine& line) {
  auto& [problem, work] = *run_.problems.try_emplace(line.problem).first;
  const bool has_id = !line.submission_id.empty();
  Submission& added =
      work.submissions.emplace_back(Submission{.id = line.submission_id,
                                               .time = line.time,
                                               .submit_count = line.submit_count,
                                               .in_ledger = line.written_by_judged() && has_id});
  if (has_id) places_.emplace(added.id, Place{&problem, &added});
  return added;
}

Submission* RunBuilder::find_submission(const std::string& id) {
  const auto found = places_.find(id);
  return found == places_.end() ? nullptr : found->second.submission;
}

std::vector<Submission*> RunBuilder::poll_candidates(const LogLine& line) {
  auto [first, last] = run_.problems.equal_range(line.problem);
  if (line.problem.empty()) last = run_.problems.end();
  std::vector<Submission*> candidates;
  for (; first != last; ++first) {
    for (Submission& submission : first->second.submissions) {
      if (submission.id.empty() || line.submission_id.empty()) candidates.push_back(&submission);
    }
  }
  return candidates;
}

}  // namespace judged::report
