#include <fmt/core.h>

#include "judgectl/classroom/mark_book.hpp"
#include "judgectl/cli/page.hpp"

namespace judged::ctl {
namespace {

void add_verdicts(Page& page, const Result& result) {
  std::vector<Page::Row> rows;
  for (const TestResult& test : result.tests)
    rows.push_back({std::to_string(rows.size() + 1), verdict(test.verdict),
                    fmt::format("{:.3f}", to_seconds(test.cpu)), fmt::format("{:g}", test.score)});
  page.gap();
  page.table({{"Test", true}, {"Status"}, {"Time (s)", true}, {"Score", true}}, rows);
  for (const auto& [name, score, total_score] : result.groups)
    page.line({fmt::format("Group {}: {:g} of {:g}", name, score, total_score)});
  if (result.compile_output.empty()) return;
  page.line({"The compiler's messages:"});
  page.block(result.compile_output);
}

}  // namespace

std::string feedback_for(const Student& student) {
  Page page{false};
  page.line({student.name()});
  for (const auto& [problem, mark] : student.marks) {
    page.paragraph({problem, ": ", mark.status,
                    mark.result
                        ? fmt::format(", {:g} of {:g} points", mark.result->score, mark.result->total_score)
                        : ""});
    if (!mark.file.empty()) page.line({"File: ", mark.file.string()});
    if (!mark.message.empty()) page.line({mark.message});
    if (mark.result) add_verdicts(page, *mark.result);
  }
  page.gap();
  for (const HandedFile& file : student.work->files) {
    if (!file.fate.empty() && !file.is_litter)
      page.line({"Not judged: ", file.shown.string(), ": ", file.fate});
  }
  page.paragraph(
      {"AC is accepted, WA a wrong answer, RE a crash and CE a compile error. TLE and MLE exceed the time "
       "and the memory."});
  return page.text();
}

}  // namespace judged::ctl
