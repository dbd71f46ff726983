#include <fmt/core.h>

#include <algorithm>

#include "base/file.hpp"
#include "judgectl/classroom/mark_book.hpp"
#include "judgectl/commands/commands.hpp"
#include "report/csv.hpp"

namespace judged::ctl {
namespace {

// None while one of the answers has no verdict.
std::optional<double> total_of(const Student& student) {
  double sum = 0;
  for (const auto& [problem, answer] : student.answers) {
    if (!answer.mark.score) return std::nullopt;
    sum += *answer.mark.score;
  }
  return sum;
}

Words files_not_judged(const Student& student) {
  Words files{student.strays.begin(), student.strays.end()};
  for (const auto& [problem, answer] : student.answers)
    std::ranges::remove_copy(answer.files, std::back_inserter(files), answer.mark.file);
  return files;
}

std::string mark_figure(std::optional<double> score) { return score ? fmt::format("{:.10g}", *score) : ""; }
Json mark_number(std::optional<double> score) { return score ? parse_json(mark_figure(score)) : Json{}; }

std::string mark_status(const Mark& mark) {
  return mark.verdict ? name_of(*mark.verdict) : mark.file.empty() ? "missing" : "refused";
}

Json marks_as_json(const Words& problems, const std::vector<Student>& students) {
  Json all{{"problems", problems}};
  for (const Student& student : students) {
    Json results;
    for (const auto& [problem, answer] : student.answers) {
      const Mark& mark = answer.mark;
      Json& result =
          results[problem] = {{"final_status", mark_status(mark)}, {"score", mark_number(mark.score)}};
      if (!mark.file.empty()) result["file"] = mark.file.string();
      if (!mark.message.empty()) result["message"] = mark.message;
    }
    all["students"].push_back({{"name", student.name},
                               {"total", mark_number(total_of(student))},
                               {"results", results},
                               {"ignored", files_not_judged(student)}});
  }
  return all;
}

// The scores stand side by side, for formulas; the verdicts follow.
std::string marks_as_csv(const Words& problems, const std::vector<Student>& students) {
  Table table{{{"Student"}}};
  for (const std::string& problem : problems) table.columns.push_back({problem, true});
  table.columns.push_back({"Total", true});
  for (const std::string& problem : problems) table.columns.push_back({problem + " status"});
  for (const Student& student : students) {
    Table::Row& row = table.rows.emplace_back(1, Table::Cell{student.name});
    for (const auto& [problem, answer] : student.answers) row.push_back({mark_figure(answer.mark.score)});
    row.push_back({mark_figure(total_of(student))});
    for (const auto& [problem, answer] : student.answers) row.push_back({mark_status(answer.mark)});
  }
  return report::as_csv(table);
}

std::string marks_as_text(const Words& problems, const std::vector<Student>& students) {
  std::vector<Table::Column> columns{{"Student"}};
  for (const std::string& problem : problems) columns.push_back({problem});
  columns.push_back({"Total", true});
  std::vector<Page::Row> rows;
  Words notes;
  for (const Student& student : students) {
    Page::Row& row = rows.emplace_back(1, student.name);
    for (const auto& [problem, answer] : student.answers) {
      const Mark& mark = answer.mark;
      const std::string score = mark.file.empty() ? "" : " " + mark_figure(mark.score);
      row.push_back(mark.verdict ? verdict(*mark.verdict, score) : mark_status(mark) + score);
      if (!mark.message.empty()) notes.push_back(mark.file.string() + ": " + mark.message);
    }
    row.emplace_back(mark_figure(total_of(student)));
    if (const Words files = files_not_judged(student); !files.empty())
      notes.push_back("Not judged: " + join(files));
  }
  Page page;
  page.table(columns, rows);
  if (!notes.empty()) page.gap();
  for (const std::string& note : notes) page.line({note});
  return page.text();
}

}  // namespace

Printout mark_class(const Arguments& arguments) {
  std::vector<Student> students = open_mark_book(arguments.at("--class"), arguments.socket());
  const auto csv = arguments.find("--csv");
  if (csv) open_file(*csv, O_WRONLY | O_CREAT, 0644);  // a wrong path shows before the wait
  fill_mark_book(students, arguments.at("--class"), arguments.socket());
  Words problems;
  for (const auto& [problem, answer] : students.front().answers) problems.push_back(problem);
  if (csv) write_file(*csv, marks_as_csv(problems, students));
  return {
      marks_as_json(problems, students), marks_as_text(problems, students),
      std::ranges::all_of(students, [](const Student& student) { return total_of(student).has_value(); })};
}

}  // namespace judged::ctl
