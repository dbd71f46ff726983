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

  Json caller() const { return {{"run_id", id}, {"model_name", model}, {"mode", mode}, {"token", token}}; }
};

// The folder of an evaluation, which remembers its runs. Only one process at a time has it.
class SolvePlan {
 public:
  explicit SolvePlan(std::filesystem::path folder);

  // Fills in each id and token, of the run that was made for the same purpose or of a new one.
  void assign_runs(std::vector<PlannedRun>& wanted, PatientClient& daemon);

 private:
  std::vector<PlannedRun> read() const;
  void write(const std::vector<PlannedRun>& runs) const;

  std::filesystem::path file_;
  Fd lock_;
};

}  // namespace judged::ctl
