#include "judgectl/benchmarks/samples.hpp"

#include <algorithm>

#include "judgectl/cli/errors.hpp"

namespace judged::ctl {
namespace {

// The first of the keys whose value is not null, or else the first that is there.
std::optional<std::string> first_key_in(const std::map<std::string, std::string_view>& members,
                                        const Words& keys) {
  std::optional<std::string> first;
  for (const std::string& key : keys) {
    const auto found = members.find(key);
    if (found != members.end() && found->second != "null") return key;
    if (found != members.end() && !first) first = key;
  }
  return first;
}

}  // namespace

std::optional<Sample> SampleReader::next() {
  while (of_latest_row_.empty()) {
    const auto record = file_.next();
    if (!record) return std::nullopt;
    try {
      take_row(raw_json::members(record->text));
    } catch (const BadRow& error) {
      throw Refusal{"bad_input", file_.place_of(record->extent.offset) + ": " + error.what() + "."};
    }
  }
  Sample sample = std::move(of_latest_row_.front());
  of_latest_row_.pop_front();
  return sample;
}

void SampleReader::rewind() {
  file_.rewind();
  of_latest_row_.clear();
  empty_lists_ = 0;
}

void SampleReader::take_row(Members members) {
  static const Words id_keys{"task_id", "question_id", "problem_id", "id", "name"};
  static const Words code_keys{"solution",    "completion",  "code_list", "code",
                               "completions", "output_list", "output"};
  const auto id_key = first_key_in(members, id_keys);
  const auto code_key = first_key_in(members, code_keys);
  if (id_key && code_key) {
    const std::string_view id = members.extract(*id_key).mapped();
    const std::string_view codes = members.extract(*code_key).mapped();
    if (codes != "null" && !codes.starts_with('"') && !codes.starts_with('['))
      throw BadRow{in_quotes(*code_key) + " is not a string, a list of them or null"};
    return take(id, codes, code_key->starts_with("completion"), members);
  }
  if (id_key) throw BadRow{"the sample has no code; it needs one of the keys " + join(code_keys)};
  if (members.empty() || !tasks_.find(members.begin()->first))
    throw BadRow{"the sample names no task; it needs one of the keys " + join(id_keys)};
  // APPS's own layout: one object, from each task to its samples. Its order is that of the text.
  std::vector<std::pair<std::string, std::string_view>> lists{members.begin(), members.end()};
  std::ranges::sort(lists, {}, [](const auto& list) { return list.second.data(); });
  for (const auto& [id, codes] : lists) take(to_text(id), codes, false, {});
}

void SampleReader::take(std::string_view id, std::string_view codes, bool is_completion,
                        const Members& others) {
  const std::string name = unwrapped(id);
  const auto task = tasks_.find(name);
  if (!task) {
    const std::string hint = tasks_.find(name + "#1")
                                 ? "several have that name, so add #1, #2 and so on, by their order"
                                 : "their ids look like " + in_quotes(tasks_.id(0));
    throw BadRow{"the problems have no task " + in_quotes(name) + "; " + hint};
  }
  const bool is_number = !id.starts_with('0') && id.find_first_not_of("0123456789") == std::string_view::npos;
  const std::string as_json = is_number || id == "0" ? name : to_text(name);
  const bool is_list = codes.starts_with('[');
  std::vector<Sample> samples;
  for (const std::string_view code : is_list ? raw_json::items(codes) : std::vector{codes})
    samples.push_back({*task, as_json,
                       code == "null" ? std::nullopt : std::optional{raw_json::unquoted(code)},
                       is_completion});
  empty_lists_ += samples.empty() ? 1 : 0;
  for (const auto& [key, value] : others) {
    // LiveCodeBench has such lists, with an item for each sample.
    const auto items = is_list && key.ends_with("_list") && value.starts_with('[')
                           ? raw_json::items(value)
                           : std::vector<std::string_view>{};
    for (std::size_t index = 0; index < samples.size(); ++index)
      samples[index].others[key] = on_one_line(items.size() == samples.size() ? items[index] : value);
  }
  std::ranges::move(samples, std::back_inserter(of_latest_row_));
}

}  // namespace judged::ctl
