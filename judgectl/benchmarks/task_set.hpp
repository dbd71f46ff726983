#pragma once

#include "judgectl/benchmarks/benchmark.hpp"
#include "judgectl/benchmarks/record_file.hpp"
#include "packages/formats/format.hpp"

namespace judged::ctl {

// A benchmark's file, or a folder of APPS problems. Only the place of each task is kept in memory.
class TaskSet {
 public:
  // Quick, and does not throw.
  static bool is_one(const std::filesystem::path& path);

  // Throws a Refusal, as the other functions do, that names the place of a fault.
  explicit TaskSet(const std::filesystem::path& path);

  const std::string& name() const { return benchmark_.name; }
  std::size_t size() const { return places_.size(); }
  const std::string& id(std::size_t task) const { return places_[task].id; }
  // 7, "0007" and "Mbpp/7" are the same task.
  std::optional<std::size_t> find(const std::string& id) const;

  // Any thread may call these.
  Task load(std::size_t task) const;
  std::string digest(std::size_t task) const;

 private:
  struct Place {
    std::string id;
    Extent extent;
    std::filesystem::path folder;  // instead of `extent`
  };

  void index_rows(RecordFile& file);
  void add(Place place);
  std::string short_id(const std::string& id) const;
  std::string row_text(const Place& place) const;

  std::optional<RecordFile> file_;
  Benchmark benchmark_;
  std::vector<Place> places_;
  std::map<std::string, std::size_t> by_short_id_;
};

// Any TaskSet as a package, for `import`.
packages::Format benchmark_format();

}  // namespace judged::ctl
