#include "judged/ledger/log_split.hpp"

#include "report/log_line.hpp"

namespace judged {
namespace {

bool is_about(const std::string& line, const std::string& problem_id) {
  // Most lines need no parsing.
  if (line.find('"' + problem_id + '"') == std::string::npos && line.find('\\') == std::string::npos)
    return false;
  const auto parsed = report::parse_log_line(line);
  return parsed && parsed->problem == problem_id && !problem_id.empty();
}

}  // namespace

LogSplit::LogSplit(const std::filesystem::path& log, const std::filesystem::path& archive,
                   std::optional<std::string> problem_id)
    : log_{log},
      problem_id_{std::move(problem_id)},
      lines_{log},
      known_{log},
      moved_{archive, 0640},
      kept_{log, 0640} {
  if (!lines_) throw_errno("read " + log_.string());
}

void LogSplit::copy_lines(bool with_torn_line) {
  lines_.clear();
  lines_.seekg(copied_bytes_);
  for (std::string line; std::getline(lines_, line) && (with_torn_line || !lines_.eof());) {
    copied_bytes_ += std::ssize(line) + 1;
    if (line.empty()) continue;
    const bool moves = !problem_id_ || is_about(line, *problem_id_);
    (moves ? moved_ : kept_).write(line += '\n');
    moved_lines_ += moves ? 1 : 0;
    keeps_any_ |= !moves;
  }
  if (!lines_.eof()) throw_errno("read " + log_.string());
  if (moved_lines_ == 0) return;
  moved_.sync();
  kept_.sync();
}

void LogSplit::catch_up() { copy_lines(false); }

std::size_t LogSplit::finish() {
  if (const std::string loss = known_.loss(); !loss.empty())
    throw std::runtime_error{loss + " during the reset, which has changed nothing. Try again."};
  copy_lines(true);
  if (moved_lines_ == 0) return 0;
  moved_.commit();
  if (keeps_any_) {
    kept_.commit();
  } else {
    std::filesystem::remove(log_);
  }
  return moved_lines_;
}

}  // namespace judged
