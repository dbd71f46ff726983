#pragma once

#include <filesystem>

#include "base/fd.hpp"
#include "judgectl/remote/patient_client.hpp"

namespace judged::ctl {

struct PlannedRun {
  std::string model;
  std::string mode;
  int repeat{};
  Json conditions;  // whatever else makes it another experiment
  std::string id;
  std::string token;

  // In reports.
  std::string name() const {
    return conditions.contains("label") ? model + " " + conditions.at("label").get<std::string>() : model;
  }
  Json caller() const { return {{"run_id", id}, {"model_name", name()}, {"mode", mode}, {"token", token}}; }
};

// The folder of an evaluation, which remembers its runs. Only one process at a time has it.
class SolvePlan {
 public:
  explicit SolvePlan(const std::filesystem::path& folder);

  // Fills in each id and token, of the run that was made for the same purpose or of a new one.
  void assign_runs(std::vector<PlannedRun>& wanted, PatientClient& daemon);
  // Whether a report would take an earlier run with other settings for a repeat of this one.
  bool has_namesake(const PlannedRun& run) const;

 private:
  std::vector<PlannedRun> read() const;
  void write(const std::vector<PlannedRun>& runs) const;

  std::filesystem::path file_;
  Fd lock_;
};

}  // namespace judged::ctl
