#pragma once

#include <list>

#include "judgectl/benchmarks/benchmark.hpp"
#include "judgectl/benchmarks/record_file.hpp"
#include "packages/formats/format.hpp"

namespace judged::ctl {

// A benchmark's files, or a folder of APPS problems. Only the place of each task is kept in memory.
class TaskSet {
 public:
  // Quick, and does not throw.
  static bool is_one(const std::filesystem::path& path);

  // Throws a Refusal, as the other functions do, that names the place of a fault.
  explicit TaskSet(const Words& paths, Words kept_fields = {});

  const Benchmark& benchmark() const { return benchmark_; }
  const std::string& name() const { return benchmark_.name; }
  std::size_t size() const { return places_.size(); }
  const std::string& id(std::size_t task) const { return places_[task].id; }
  // 7, "0007" and "Mbpp/7" are the same task.
  std::optional<std::size_t> find(const std::string& id) const;
  // As JSON: those of `kept_fields` that its row has, and its usual breakdown and language.
  const RawFields& fields(std::size_t task) const { return places_[task].fields; }
  // Of tests that are not run, and the like.
  Words warnings() const;

  // Any thread may call these.
  Task load(std::size_t task) const;
  std::string digest(std::size_t task) const;

 private:
  struct Span {
    const RecordFile* file{};
    Extent extent;

    std::string text() const { return file->text_at(extent); }
  };
  struct Place {
    std::string id;
    Span row;
    std::filesystem::path folder;  // instead of `row`
    RawFields fields;
    std::vector<Span> further_tests;
    std::size_t further_tests_wanted{};
  };

  void index_apps_folder(const std::filesystem::path& path);
  void index_row(const Row& row, Span span);
  void note_unused_tests(const Row& row);
  void add(Place place);
  void attach_further_tests();
  std::string short_id(const std::string& id) const;
  static std::string row_text(const Place& place);

  std::list<RecordFile> files_;
  Benchmark benchmark_;
  Words kept_fields_;
  std::vector<Place> places_;
  std::map<std::string, std::size_t> by_short_id_;
  std::map<std::string, std::size_t> repeats_;
  std::map<std::string, std::vector<Span>> unattached_tests_;
  std::map<std::string, std::size_t> unused_keys_;  // and how many rows have each
};

// Any TaskSet as a package, for `import`.
packages::Format benchmark_format();

}  // namespace judged::ctl
