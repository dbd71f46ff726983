#pragma once

#include "model/job.hpp"
#include "model/runtime.hpp"

// What the daemon requires of a job. A client that must refuse before it queues can apply the same rules.
// Each check throws a Refusal.
namespace judged::protocol {

// All but a checker's source.
void check_job(const Job& job, const Runtime& runtime);
// `data_files` will lie beside it.
void check_source(const Source& source, const Runtime& runtime, Bytes memory,
                  const std::vector<File>& data_files = {});
// It must stay inside the folder that it is relative to.
void check_relative_path(const std::string& path);

// The name under which its code lies in the working folder. Only a plain run's files can displace the usual
// one.
std::string entry_name(const Source& source, const std::string& usual_name);
// The paths of those of its files that are compiled with it.
Words linked_files(const Source& source, const Words& linked_extensions);

}  // namespace judged::protocol
