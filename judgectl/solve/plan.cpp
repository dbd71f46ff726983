#include "judgectl/solve/plan.hpp"

#include <sys/file.h>

#include "base/file_replacement.hpp"
#include "judgectl/cli/errors.hpp"

namespace judged::ctl {
namespace {

constexpr int plan_format = 1;

bool has_same_purpose(const PlannedRun& one, const PlannedRun& other) {
  return one.model == other.model && one.mode == other.mode && one.repeat == other.repeat &&
         one.conditions == other.conditions;
}

}  // namespace

SolvePlan::SolvePlan(const std::filesystem::path& folder) : file_{folder / "plan.json"} {
  create_directories(folder);
  lock_ = open_file(folder, O_RDONLY | O_DIRECTORY);
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Refusal{"busy", "Another judgectl solve is using " + folder.string() +
                              ". Wait for it, or give another --out."};
}

void SolvePlan::assign_runs(std::vector<PlannedRun>& wanted, PatientClient& daemon) {
  std::vector<PlannedRun> known = read();
  std::vector<PlannedRun*> missing;
  Json requested;
  for (PlannedRun& run : wanted) {
    const auto found = std::ranges::find_if(known, std::bind_front(has_same_purpose, run));
    if (found == known.end()) {
      missing.push_back(&run);
      requested.push_back({{"model_name", run.name()}, {"mode", run.mode}});
      continue;
    }
    run = *found;
    try {
      daemon.call({.op = "which_run", .caller = run.caller()});
    } catch (const Refusal& refusal) {
      if (refusal.code() != "bad_token") throw;
      throw Refusal{"not_found", "The runs in " + file_.string() +
                                     " belong to another judged. Give its --socket, or another --out."};
    }
  }
  if (missing.empty()) return;
  const Json made = daemon.call({"run_create", {{"runs", requested}}}).at("runs");
  for (std::size_t index = 0; index < missing.size(); ++index) {
    missing[index]->id = made.at(index).at("run_id");
    missing[index]->token = made.at(index).at("token");
    known.push_back(*missing[index]);
  }
  write(known);
}

bool SolvePlan::has_namesake(const PlannedRun& run) const {
  return std::ranges::any_of(read(), [&](const PlannedRun& other) {
    return other.name() == run.name() && other.mode == run.mode && other.conditions != run.conditions;
  });
}

std::vector<PlannedRun> SolvePlan::read() const {
  std::vector<PlannedRun> runs;
  if (!exists(file_)) return runs;
  const std::string text = read_file(file_);
  try {
    const Json plan = parse_json(text);
    if (plan.at("format") != plan_format) throw BadJson{"a newer judgectl wrote it"};
    for (const Json& run : plan.at("runs"))
      runs.push_back({run.at("model"), run.at("mode"), run.at("repeat"), run.at("conditions"),
                      run.at("run_id"), run.at("token")});
  } catch (const std::exception& fault) {
    throw Refusal{"bad_request",
                  file_.string() + " cannot be read: " + fault.what() + ". Give another --out."};
  }
  return runs;
}

void SolvePlan::write(const std::vector<PlannedRun>& runs) const {
  Json plan{{"format", plan_format}};
  for (const PlannedRun& run : runs)
    plan["runs"]
        .emplace_back(run.caller())
        .update({{"model", run.model}, {"repeat", run.repeat}, {"conditions", run.conditions}});
  FileReplacement file{file_, 0600};  // it holds the runs' tokens
  file.write(to_text(plan) + '\n');
  file.sync();
  file.commit();
}

}  // namespace judged::ctl
