#include "judgectl/benchmarks/task_set.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.hpp"
#include "base/file.hpp"
#include "judgectl/cli/errors.hpp"
#include "judgectl/cli/page.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

std::string prefix_of(const Benchmark& benchmark) {
  return lower_case(benchmark.id_prefix.empty() ? benchmark.name : benchmark.id_prefix) + "/";
}

bool is_apps_problem(const fs::path& folder) {
  std::error_code ignored;
  return fs::is_regular_file(folder / "question.txt", ignored);
}

std::vector<fs::path> apps_problems_in(const fs::path& folder) {
  if (is_apps_problem(folder)) return {fs::canonical(folder)};
  std::vector<fs::path> problems;
  for (const auto& entry : fs::directory_iterator{folder}) {
    if (is_apps_problem(entry.path())) problems.push_back(entry.path());
  }
  std::ranges::sort(problems);
  return problems;
}

// The folder as an export of the set would have it.
std::string apps_folder_as_row(const fs::path& folder) {
  Json row = Json::object();
  for (const char* name : {"question.txt", "input_output.json", "starter_code.py"}) {
    if (!fs::is_regular_file(folder / name)) continue;
    // Its target would end up in a statement.
    if (fs::is_symlink(folder / name))
      throw Refusal{"bad_input", (folder / name).string() + " is a link. Put a copy of the file there."};
    const std::string text = read_file(folder / name);
    row[fs::path{name}.stem().string()] = text.substr(text.starts_with("\uFEFF") ? 3 : 0);
  }
  return to_text(row);
}

}  // namespace

bool TaskSet::is_one(const fs::path& path) {
  try {
    const auto has_tests = [](const fs::path& folder) { return fs::exists(folder / "input_output.json"); };
    if (fs::is_directory(path)) return std::ranges::any_of(apps_problems_in(path), has_tests);
    if (!fs::is_regular_file(path)) return false;
    if (path.extension() == ".parquet") return true;  // so that reading it says how to convert it
    RecordFile file{path};
    const auto first = file.next();
    return first && benchmark_of(Row{first->text});
  } catch (const std::exception&) {
    return false;
  }
}

TaskSet::TaskSet(const Words& paths, Words kept_fields) : kept_fields_{std::move(kept_fields)} {
  for (const std::string& path : paths) {
    if (fs::is_directory(path) && !apps_problems_in(path).empty()) {
      index_apps_folder(path);
      continue;
    }
    RecordFile& file = files_.emplace_back(path);
    bool has_rows = false;
    for (; const auto record = file.next(); has_rows = true) {
      try {
        index_row(Row{record->text}, {&file, record->extent});
      } catch (const BadRow& error) {
        throw Refusal{"bad_input", file.place_of(record->extent.offset) + ": " + error.what() + "."};
      }
    }
    if (!has_rows) {
      throw Refusal{"bad_input", path +
                                     " holds no task. Name a benchmark's file, or the folder that "
                                     "holds APPS's numbered folders."};
    }
  }
  attach_further_tests();
}

void TaskSet::index_apps_folder(const fs::path& path) try {
  if (!places_.empty() && name() != "APPS") throw BadRow{"these are tasks of APPS, not of " + name()};
  benchmark_ = apps_and_taco().back();
  for (const fs::path& folder : apps_problems_in(path)) add({.id = folder.filename(), .folder = folder});
} catch (const BadRow& error) {
  throw Refusal{"bad_input", path.string() + ": " + error.what() + "."};
}

void TaskSet::index_row(const Row& row, Span span) {
  const auto found = benchmark_of(row);
  if (!found && benchmark_.further_tests_wanted != nullptr && row.has("problem_id"))
    return unattached_tests_[row.unwrapped("problem_id")].push_back(span);
  if (places_.empty() && !found) {
    throw BadRow{
        "this is no task of HumanEval, MBPP, their EvalPlus forms, LiveCodeBench, APPS, TACO, CodeContests, "
        "open-r1/codeforces or MultiPL-E with its tests. The problems come first, then the samples"};
  }
  if (places_.empty()) benchmark_ = *found;
  if (found && (found->telling_keys != benchmark_.telling_keys || prefix_of(*found) != prefix_of(benchmark_)))
    throw BadRow{fmt::format("this is a task of {}, but those before it are of {}; judge each set by itself",
                             found->name, name())};
  note_unused_tests(row);
  const std::string& id_key = !row.has(benchmark_.id_key) && row.has("id") ? "id" : benchmark_.id_key;
  Place place{benchmark_.id_key.empty() ? std::to_string(places_.size()) : row.unwrapped(id_key), span};
  for (const auto& [key, value] : row.members()) {
    if (key == "language" || key == benchmark_.usual_breakdown || std::ranges::count(kept_fields_, key) > 0)
      place.fields[key] = value;
  }
  if (benchmark_.further_tests_wanted != nullptr)
    place.further_tests_wanted = benchmark_.further_tests_wanted(row);
  add(std::move(place));
}

void TaskSet::note_unused_tests(const Row& row) {
  for (const auto& [key, value] : row.members()) {
    const bool sounds_like_tests =
        std::ranges::any_of(split(lower_case(key), "_-"), [](const std::string& word) {
          return is_one_of(
              word, "test tests testcases input inputs assert asserts assertion assertions cases checks");
        });
    const bool is_known =
        is_one_of(key, benchmark_.test_keys) || std::ranges::count(benchmark_.telling_keys, key) > 0;
    if (sounds_like_tests && !is_known && value.find_first_not_of("[]{}\" \r\n") != std::string_view::npos)
      ++unused_keys_[key];
  }
}

void TaskSet::add(Place place) {
  const std::string key = short_id(place.id);
  const auto [known, is_new] = by_short_id_.emplace(key, places_.size());
  if (is_new && !repeats_.contains(key)) return places_.push_back(std::move(place));
  if (benchmark_.repeats == Benchmark::Repeats::numbered) {
    // Its bare name must not go on meaning the first.
    const std::size_t first = known->second;
    by_short_id_.erase(known);
    if (!is_new) by_short_id_[places_[first].id += "#1"] = first;
    place.id += "#" + std::to_string(++repeats_[key] + 1);
    return add(std::move(place));
  }
  RawFields& earlier = places_[known->second].fields;
  const bool is_other_language =
      place.fields.contains("language") && earlier["language"] != place.fields["language"];
  if (benchmark_.repeats == Benchmark::Repeats::refused || !is_other_language)
    throw BadRow{"the task " + in_quotes(place.id) + " stands twice; keep one"};
  earlier.erase("language");
}

void TaskSet::attach_further_tests() {
  for (Place& place : places_) {
    if (auto tests = unattached_tests_.extract(place.id)) place.further_tests = std::move(tests.mapped());
  }
}

Words TaskSet::warnings() const {
  Words all;
  if (!benchmark_.warning.empty()) all.push_back(benchmark_.warning);
  for (const auto& [key, rows] : unused_keys_)
    all.push_back(fmt::format("{}'s harness does not run {}, so neither does judged. It is in {}.", name(),
                              in_quotes(key), counted(rows, "row")));
  const auto lacks_tests = [](const Place& place) {
    return place.further_tests.size() < place.further_tests_wanted;
  };
  if (const auto count = static_cast<std::size_t>(std::ranges::count_if(places_, lacks_tests)); count > 0)
    all.push_back("In " + counted(count, "task") +
                  ", only a part of the tests is here, so scores are too high. "
                  "Give the files of generated_tests/ after the problems.");
  if (!unattached_tests_.empty())
    all.push_back(fmt::format("The files have further tests for {} that they lack, such as {}.",
                              counted(unattached_tests_.size(), "task"),
                              in_quotes(unattached_tests_.begin()->first)));
  if (!repeats_.empty())
    all.push_back(fmt::format("Tasks that share a name are numbered in their order, such as {}.",
                              in_quotes(repeats_.begin()->first + "#1")));
  return all;
}

std::string TaskSet::short_id(const std::string& id) const {
  const std::string prefix = prefix_of(benchmark_);
  std::string rest = lower_case(id).starts_with(prefix) ? id.substr(prefix.size()) : id;
  if (!rest.empty() && rest.find_first_not_of("0123456789") == std::string::npos)
    rest.erase(0, std::min(rest.size() - 1, rest.find_first_not_of('0')));
  return rest;
}

std::optional<std::size_t> TaskSet::find(const std::string& id) const {
  const auto found = by_short_id_.find(short_id(id));
  return found == by_short_id_.end() ? std::nullopt : std::optional{found->second};
}

std::string TaskSet::row_text(const Place& place) {
  return place.row.file != nullptr ? place.row.text() : apps_folder_as_row(place.folder);
}

Task TaskSet::load(std::size_t task) const {
  const Place& place = places_[task];
  try {
    const std::string text = row_text(place);
    Task loaded = benchmark_.read(Row{text});
    for (const Span& span : loaded.draft.entry.empty() ? std::vector<Span>{} : place.further_tests) {
      const std::string test = span.text();
      loaded.draft.tests.push_back({Row{test}.text("input"), Row{test}.text("output")});
    }
    std::string& id = loaded.draft.id =
        replace_all(lower_case(split(name()).at(0)), "+", "plus") + "-" + short_id(place.id);
    std::ranges::replace_if(
        id, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '_'; }, '-');
    return loaded;
  } catch (const BadRow& error) {
    const std::string where =
        place.row.file != nullptr ? place.row.file->place_of(place.row.extent.offset) : place.folder.string();
    throw Refusal{"bad_input", where + ", task " + in_quotes(place.id) + ": " + error.what() + "."};
  }
}

std::string TaskSet::digest(std::size_t task) const {
  Digest digest;
  digest.add(row_text(places_[task]));
  for (const Span& test : places_[task].further_tests) digest.add(test.text());
  return digest.finish();
}

}  // namespace judged::ctl
