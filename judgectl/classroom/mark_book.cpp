#include "judgectl/classroom/mark_book.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "judgectl/cli/errors.hpp"
#include "judgectl/cli/in_order.hpp"
#include "judgectl/cli/progress_bar.hpp"
#include "judgectl/remote/patient_client.hpp"
#include "model/codec.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

// Finds a problem's id in the bank, whatever the case of a name. Refuses a problem that is broken.
struct BankIds {
  PatientClient daemon;
  std::map<std::string, bool> asked;

  std::optional<std::string> operator()(const std::string& name) {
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

// Judges the first file whose language the daemon knows.
Mark mark_answer(PatientClient& daemon, const fs::path& folder, const std::string& problem,
                 const Answer& answer) {
  for (const fs::path& file : answer.files) {
    // One byte too many is enough for the daemon to refuse it.
    std::string source(std::min(fs::file_size(folder / file), protocol::max_source_bytes + 1), '\0');
    source.resize(read_some(open_file(folder / file, O_RDONLY | O_NOFOLLOW).get(), source));
    const Json names{{"problem_id", problem}, {"file_name", file.filename().string()}};
    try {
      const Json reply = daemon.call({.op = "judge", .arguments = names, .attachment = std::move(source)});
      const Result result = decode_result(reply);
      if (result.failure)
        return {file, result.verdict, std::nullopt, "The judge failed; judged's log has the cause."};
      return {file, result.verdict, result.score, join(reply.value("warnings", Words{}), " ")};
    } catch (const Refusal& refusal) {
      if (refusal.code() == "bad_request" || refusal.code() == "too_large")
        return {.file = file, .message = refusal.what()};
      if (refusal.code() != "no_language") throw;
    }
  }
  return {};
}

}  // namespace

std::vector<Student> open_mark_book(const fs::path& folder, const std::string& socket) {
  BankIds ids{PatientClient{socket}};
  std::map<std::string, Answer, NaturalOrder> none_given;
  read_class(folder, std::ref(ids));  // one student's spelling of an id then serves for all
  std::vector<Student> students = read_class(folder, std::ref(ids));
  for (const Student& student : students) {
    for (const auto& [problem, answer] : student.answers) none_given.try_emplace(problem);
  }
  if (none_given.empty()) {
    throw Refusal{"bad_input", folder.string() +
                                   " holds no answer to a problem of the bank. Lay it out as "
                                   "<student>/<problem>/<problem>.cpp, with the bank's ids."};
  }
  for (Student& student : students) student.answers.insert(none_given.begin(), none_given.end());
  return students;
}

void fill_mark_book(std::vector<Student>& students, const fs::path& folder, const std::string& socket) {
  using Cell = std::pair<const std::string, Answer>;
  std::vector<Cell*> cells;
  for (Student& student : students) {
    for (Cell& cell : student.answers) cells.push_back(&cell);
  }
  const auto connect = [&] {
    return [&, daemon = PatientClient{socket}](const Cell* cell) mutable {
      return mark_answer(daemon, folder, cell->first, cell->second);
    };
  };
  ProgressBar bar{"judge"};
  std::size_t marked = 0;
  work_in_order(PatientClient{socket}.useful_connections(), each_of(cells), connect, [&](Mark mark) {
    cells[marked]->second.mark = std::move(mark);
    bar.show(++marked, cells.size());
  });
}

}  // namespace judged::ctl
