#include "judgectl/benchmarks/task_set.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/file.hpp"
#include "judgectl/cli/errors.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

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
    RecordFile file{path};
    const auto first = file.next();
    return first && benchmark_of(Row{first->text});
  } catch (const std::exception&) {
    return false;
  }
}

TaskSet::TaskSet(const fs::path& path) {
  if (fs::is_directory(path)) {
    benchmark_ = apps();
    try {
      for (const fs::path& folder : apps_problems_in(path)) add({.id = folder.filename(), .folder = folder});
    } catch (const BadRow& error) {
      throw Refusal{"bad_input", path.string() + ": " + error.what() + "."};
    }
  } else {
    index_rows(file_.emplace(path));
  }
  if (places_.empty()) {
    throw Refusal{"bad_input", path.string() +
                                   " holds no task. Name a benchmark's file, or the folder that "
                                   "holds APPS's numbered folders."};
  }
}

void TaskSet::index_rows(RecordFile& file) {
  while (const auto record = file.next()) {
    try {
      const Row row{record->text};
      if (places_.empty()) {
        const auto found = benchmark_of(row);
        if (!found) {
          throw BadRow{
              "this is no task of HumanEval, MBPP, LiveCodeBench or APPS with its tests. The problems "
              "come first, then the samples"};
        }
        benchmark_ = *found;
      }
      const bool plain_id = !row.has(benchmark_.id_key) && row.has("id");
      add({row.unwrapped(plain_id ? "id" : benchmark_.id_key), record->extent});
    } catch (const BadRow& error) {
      throw Refusal{"bad_input", file.place_of(record->extent.offset) + ": " + error.what() + "."};
    }
  }
}

void TaskSet::add(Place place) {
  if (!by_short_id_.emplace(short_id(place.id), places_.size()).second)
    throw BadRow{"the task " + in_quotes(place.id) + " stands twice; keep one"};
  places_.push_back(std::move(place));
}

std::string TaskSet::short_id(const std::string& id) const {
  const std::string prefix = lower_case(name()) + "/";
  std::string rest = lower_case(id).starts_with(prefix) ? id.substr(prefix.size()) : id;
  if (!rest.empty() && rest.find_first_not_of("0123456789") == std::string::npos)
    rest.erase(0, std::min(rest.size() - 1, rest.find_first_not_of('0')));
  return rest;
}

std::optional<std::size_t> TaskSet::find(const std::string& id) const {
  const auto found = by_short_id_.find(short_id(id));
  return found == by_short_id_.end() ? std::nullopt : std::optional{found->second};
}

std::string TaskSet::row_text(const Place& place) const {
  return file_ ? file_->text_at(place.extent) : apps_folder_as_row(place.folder);
}

Task TaskSet::load(std::size_t task) const {
  const Place& place = places_[task];
  try {
    const std::string text = row_text(place);
    Task loaded = benchmark_.read(Row{text});
    std::string suffix = short_id(place.id);
    std::ranges::replace_if(
        suffix, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '_'; }, '-');
    loaded.draft.id = lower_case(name()) + "-" + suffix;
    return loaded;
  } catch (const BadRow& error) {
    const std::string where = file_ ? file_->place_of(place.extent.offset) : place.folder.string();
    throw Refusal{"bad_input", where + ", task " + in_quotes(place.id) + ": " + error.what() + "."};
  }
}

std::string TaskSet::digest(std::size_t task) const { return sha256(row_text(places_[task])); }

}  // namespace judged::ctl
