#include <fmt/core.h>

#include <algorithm>

#include "base/file.hpp"
#include "judgectl/classroom/mark_book.hpp"
#include "judgectl/commands/commands.hpp"
#include "report/csv.hpp"

namespace judged::ctl {
namespace {

std::string mark_figure(std::optional<double> score) { return score ? fmt::format("{:.10g}", *score) : ""; }
Json mark_number(std::optional<double> score) { return score ? parse_json(mark_figure(score)) : Json{}; }

Json fates_of(const std::vector<HandedFile>& files) {
  Json listed = Json::array();
  for (const HandedFile& file : files) {
    if (!file.fate.empty()) listed.push_back({{"file", file.shown.string()}, {"reason", file.fate}});
  }
  return listed;
}

Json marks_as_json(const MarkBook& book) {
  Json all{{"problems", book.problems()}, {"unassigned", fates_of(book.unassigned())}};
  for (const Student& student : book.students()) {
    Json results;
    for (const auto& [problem, mark] : student.marks) {
      Json& result = results[problem] = {{"final_status", mark.status}, {"score", mark_number(mark.score)}};
      if (!mark.file.empty()) result["file"] = mark.file.string();
      if (!mark.message.empty()) result["message"] = mark.message;
    }
    Words judged;
    Words ignored;
    for (const HandedFile& file : student.work->files) {
      if (!file.is_litter) (file.fate.empty() ? judged : ignored).push_back(file.shown);
    }
    all["students"].push_back({{"name", student.name()},
                               {"total", mark_number(student.total())},
                               {"results", results},
                               {"judged", judged},
                               {"ignored", ignored},
                               {"not_judged", fates_of(student.work->files)}});
  }
  return all;
}

// The scores stand side by side, for formulas; the verdicts follow.
std::string marks_as_csv(const MarkBook& book) {
  Table table{{{"Student"}}};
  for (const std::string& problem : book.problems()) table.columns.push_back({problem, true});
  table.columns.push_back({"Total", true});
  for (const std::string& problem : book.problems()) table.columns.push_back({problem + " status"});
  for (const Student& student : book.students()) {
    Table::Row& row = table.rows.emplace_back(1, Table::Cell{student.name()});
    for (const auto& [problem, mark] : student.marks) row.push_back({mark_figure(mark.score)});
    row.push_back({mark_figure(student.total())});
    for (const auto& [problem, mark] : student.marks) row.push_back({mark.status});
  }
  return report::as_csv(table);
}

std::string marks_as_text(const MarkBook& book) {
  std::vector<Table::Column> columns{{"Student"}};
  for (const std::string& problem : book.problems()) columns.push_back({problem});
  columns.push_back({"Total", true});
  std::vector<Page::Row> rows;
  Words notes;
  std::size_t litter = 0;
  const auto note_fates = [&](const std::vector<HandedFile>& files) {
    for (const HandedFile& file : files) {
      litter += file.is_litter ? 1 : 0;
      if (!file.fate.empty() && !file.is_litter)
        notes.push_back("Not judged: " + file.shown.string() + ": " + file.fate);
    }
  };
  for (const Student& student : book.students()) {
    Page::Row& row = rows.emplace_back(1, student.name());
    for (const auto& [problem, mark] : student.marks) {
      const std::string score = mark.file.empty() ? "" : " " + mark_figure(mark.score);
      row.push_back(mark.result ? verdict(mark.result->verdict, score) : mark.status + score);
      if (!mark.message.empty())
        notes.push_back((mark.file.empty() ? student.name() : mark.file.string()) + ": " + mark.message);
    }
    row.emplace_back(mark_figure(student.total()));
    note_fates(student.work->files);
  }
  note_fates(book.unassigned());
  if (litter > 0)
    notes.push_back("Not judged: " + counted(litter, "file") +
                    " of systems and editors, which --json names.");
  Page page;
  page.table(columns, rows);
  if (!notes.empty()) page.gap();
  for (const std::string& note : notes) page.line({note});
  return page.text();
}

void write_feedback(const MarkBook& book, const std::filesystem::path& folder) {
  std::set<std::string> taken;
  for (const Student& student : book.students()) {
    std::string name{head(student.name(), 200)};
    // Some file systems take Ann for ann.
    while (!taken.insert(lower_case(name)).second) name += '_';
    write_file(folder / (name + ".txt"), feedback_for(student));
  }
}

}  // namespace

Printout mark_class(const Arguments& arguments) {
  namespace fs = std::filesystem;
  const auto csv = arguments.find("--csv");
  const auto feedback = arguments.find("--feedback");
  if (feedback && packages::is_within(fs::weakly_canonical(fs::absolute(*feedback)),
                                      fs::canonical(arguments.at("--class"))))
    throw UsageError{
        "--feedback lies within the class's folder, where it would be taken for a student. Give another."};
  MarkBook book{arguments.at("--class"), arguments.find("--problem"), arguments.socket()};
  // A wrong path shows before the wait.
  if (csv) open_file(*csv, O_WRONLY | O_CREAT, 0644);
  if (feedback) fs::create_directories(*feedback);
  book.fill();
  if (csv) write_file(*csv, marks_as_csv(book));
  if (feedback) write_feedback(book, *feedback);
  return {marks_as_json(book), marks_as_text(book),
          std::ranges::all_of(book.students(),
                              [](const Student& student) { return student.total().has_value(); })};
}

}  // namespace judged::ctl
