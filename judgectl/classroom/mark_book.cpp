#include "judgectl/classroom/mark_book.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/in_order.hpp"
#include "judgectl/cli/errors.hpp"
#include "judgectl/cli/progress_bar.hpp"
#include "judgectl/remote/patient_client.hpp"
#include "model/codec.hpp"
#include "packages/formats/languages.hpp"
#include "protocol/upload.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

// Finds a problem's id in the bank, whatever the case of a name. Refuses a problem that is broken.
struct BankIds {
  PatientClient daemon;
  std::map<std::string, bool> asked;

  std::optional<std::string> operator()(const std::string& name) {
    if (name.empty()) return std::nullopt;
    const std::string lower = lower_case(name);
    std::string upper = name;
    for (char& letter : upper) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    for (const std::string& id : {name, lower, upper, upper.substr(0, 1) + lower.substr(1)}) {
      if (has(id)) return id;
    }
    for (const auto& [id, exists] : asked) {
      if (exists && lower_case(id) == lower) return id;
    }
    return std::nullopt;
  }

  bool has(const std::string& id) {
    if (asked.contains(id)) return asked[id];
    try {
      // With no language to go by, nothing is judged.
      daemon.call({"judge", {{"problem_id", id}}});
    } catch (const Refusal& refusal) {
      if (refusal.code() == "not_found") return asked[id] = false;
      if (refusal.code() != "no_language") throw;
    }
    return asked[id] = true;
  }
};

// The extensions of the daemon's languages, and of those that it may have off.
std::function<bool(const fs::path&)> source_test(PatientClient& daemon) {
  std::set<std::string> extensions;
  const Json capacity = daemon.call({"capacity"});
  for (const Json& runtime : capacity.at("runtimes"))
    extensions.insert(packages::extension_of(decode_runtime(runtime).source_name));
  return [extensions](const fs::path& file) {
    return file.has_extension() &&
           (extensions.contains(packages::extension_of(file)) || !packages::language_of_source(file).empty());
  };
}

Mark mark_program(PatientClient& daemon, const std::string& problem, const StudentsProgram& program) try {
  const fs::path& file = program.file->shown;
  if (!program.fault.empty()) return {"refused", 0, file, program.fault};
  const Json names{{"problem_id", problem}, {"file_name", file.filename().string()}};
  const Json reply = daemon.call(protocol::request_to_judge("judge", names, program.source));
  Result result = decode_result(reply);
  if (result.failure)
    return {name_of(result.verdict), std::nullopt, file, "The judge failed; judged's log has the cause."};
  return {name_of(result.verdict), result.score, file, join(reply.value("warnings", Words{}), " "),
          std::move(result)};
} catch (const Refusal& refusal) {
  if (!is_one_of(refusal.code(), "bad_request too_large no_language")) throw;
  return {"refused", 0, program.file->shown,
          refusal.code() == "no_language" ? "judged has no language for it." : refusal.what()};
}

// Where several could be the answer, there is a score only if all have the same.
Mark mark_programs(PatientClient& daemon, const std::string& problem, const Candidates& candidates) {
  const std::vector<StudentsProgram>& programs = candidates.programs;
  constexpr std::size_t most_judged = 8;
  if (programs.size() < 2) return programs.empty() ? Mark{} : mark_program(daemon, problem, programs[0]);
  std::vector<Mark> marks;
  Words outcomes;
  for (const StudentsProgram& program : programs) {
    if (marks.size() == most_judged) {
      program.file->fate = "it is one of too many files that could be the answer";
      continue;
    }
    const Mark& mark = marks.emplace_back(mark_program(daemon, problem, program));
    outcomes.push_back(fmt::format("{} ({} {:g})", mark.file.string(), mark.status, mark.score.value_or(0)));
  }
  const bool agree = !candidates.may_be_of_several_students && marks.size() == programs.size() &&
                     std::ranges::count(marks, marks[0].score, &Mark::score) == std::ssize(marks);
  Mark mark = agree ? marks[0] : Mark{"ambiguous", std::nullopt};
  mark.message = "Several files could be the answer: " + join(outcomes) +
                 (agree ? ". They score the same." : ". Keep one, and mark again.");
  if (candidates.may_be_of_several_students)
    mark.message += " If those folders are students, give the folder around them to --class.";
  return mark;
}

}  // namespace

std::optional<double> Student::total() const {
  double sum = 0;
  for (const auto& [problem, mark] : marks) {
    if (!mark.score) return std::nullopt;
    sum += *mark.score;
  }
  return sum;
}

MarkBook::MarkBook(const fs::path& path, const std::optional<std::string>& problem, const std::string& socket)
    : socket_{socket} {
  const auto ids = std::make_shared<BankIds>(BankIds{PatientClient{socket}});
  if (problem && !ids->has(*problem))
    throw Refusal{"not_found", "The bank has no problem " + in_quotes(*problem) + ". Check --problem."};
  const auto is_problem = [ids, problem](const std::string& name) {
    return problem ? lower_case(name) == lower_case(*problem) : (*ids)(name).has_value();
  };
  signs_ = {is_problem, source_test(ids->daemon), problem.has_value()};
  hand_in_.emplace(path, signs_);
  // The innermost folder that names a problem decides, or else the file's own name.
  const auto problem_of = [&](const HandedFile& file) -> std::optional<std::string> {
    if (problem || file.parts.empty()) return problem;
    for (auto part = file.parts.rbegin() + 1; part != file.parts.rend(); ++part) {
      if (auto id = (*ids)(*part)) return id;
    }
    return signs_.is_source(file.real) ? (*ids)(file.parts.back()) : std::nullopt;
  };
  std::map<std::string, Mark, NaturalOrder> none_given;
  for (const StudentsWork& work : hand_in_->students) {
    for (const HandedFile& file : work.files) {
      if (const auto id = problem_of(file))
        none_given.try_emplace(*id);  // one student's spelling of an id then serves for all
    }
  }
  if (none_given.empty()) {
    throw Refusal{"bad_input",
                  path.string() +
                      " holds no answer to a problem of the bank. Lay it out as "
                      "<student>/<problem>/<problem>.cpp, with the bank's ids, or give --problem."};
  }
  students_.reserve(hand_in_->students.size());
  for (StudentsWork& work : hand_in_->students) {
    std::map<std::string, std::vector<HandedFile*>> by_problem;
    for (HandedFile& file : work.files) {
      if (!file.fate.empty()) continue;
      if (const auto id = problem_of(file)) {
        by_problem[*id].push_back(&file);
      } else {
        file.fate = signs_.is_source(file.real) ? "neither its name nor its folder's is a problem's"
                                                : "it is no answer to a problem";
      }
    }
    Student& student = students_.emplace_back(Student{&work, none_given});
    for (auto& [id, files] : by_problem) answers_.push_back({&student.marks.at(id), id, std::move(files)});
  }
}

void MarkBook::fill() {
  const auto connect = [&] {
    return [&, daemon = PatientClient{socket_}](const Answer& answer) mutable {
      return mark_programs(daemon, answer.problem, programs_among(answer.files, answer.problem, signs_));
    };
  };
  ProgressBar bar{"judge"};
  std::size_t marked = 0;
  work_in_order(PatientClient{socket_}.useful_connections(), each_of(answers_), connect, [&](Mark mark) {
    *answers_[marked].mark = std::move(mark);
    bar.show(++marked, answers_.size());
  });
}

Words MarkBook::problems() const {
  Words ids;
  for (const auto& [id, mark] : students_.at(0).marks) ids.push_back(id);
  return ids;
}

}  // namespace judged::ctl
