#include "packages/formats/settings.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

namespace judged::packages {
namespace {

const Json* member_of(const Json& mapping, const std::string& key) {
  const auto found = mapping.find(key);
  return found == mapping.end() || found->is_null() ? nullptr : &*found;
}

std::string scalar_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : to_text(value);
}

std::string bare_key(const std::string& key) { return join(split(lower_case(key), "-_ "), ""); }

struct UnreadKey {
  Words files;
  std::string meant;
};

void find_unread(const SettingsFile& file, const Json& value, const std::string& prefix,
                 std::map<std::string, UnreadKey>& unread) {
  if (value.is_array()) {
    for (const Json& item : value) find_unread(file, item, prefix, unread);
  }
  if (!value.is_object()) return;
  Words absent;
  if (const auto asked = file.asked.find(&value); asked != file.asked.end()) {
    std::ranges::copy_if(asked->second, std::back_inserter(absent),
                         [&](const std::string& key) { return !value.contains(key); });
  }
  for (const auto& item : value.items()) {
    const std::string path = prefix + std::string{head(item.key(), 80)};
    if (const auto use = file.used.find(&item.value()); use != file.used.end()) {
      if (use->second == SettingsFile::Use::opened) find_unread(file, item.value(), path + ".", unread);
    } else if (!item.value().is_null()) {
      const auto usual = std::ranges::find(absent, bare_key(item.key()), bare_key);
      if (prefix.empty() && usual != absent.end() && *usual == replace_all(lower_case(item.key()), "-", "_"))
        bad_package(file.name + " has the key " + in_quotes(item.key()) + ". Write it as " + *usual + ".");
      UnreadKey& key = unread[path];
      if (key.files.empty()) key.meant = usual != absent.end() ? *usual : closest_name(item.key(), absent);
      if (key.files.empty() || key.files.back() != file.name) key.files.push_back(file.name);
    }
  }
}

}  // namespace

std::optional<double> parse_decimal(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

const Settings::Layer* Settings::layer_with(const std::string& key) const {
  for (const Layer& layer : layers_) {
    if (member_of(*layer.values, key) != nullptr) return &layer;
    layer.file->asked[layer.values].insert(key);
  }
  return nullptr;
}

const Json* Settings::peek(const std::string& key) const {
  const Layer* layer = layer_with(key);
  return layer == nullptr ? nullptr : member_of(*layer->values, key);
}

// A default that gives way has had its effect too.
void Settings::mark_used(const std::string& key, SettingsFile::Use use) const {
  for (const Layer& layer : layers_) {
    if (const Json* value = member_of(*layer.values, key)) {
      SettingsFile::Use& recorded = layer.file->used[value];
      recorded = std::max(recorded, use);
    }
  }
}

const Json* Settings::take(const std::string& key, SettingsFile::Use use) const {
  mark_used(key, use);
  const Layer* layer = layer_with(key);
  if (layer != nullptr && layer->file->ambiguous.contains(peek(key)))
    bad_package("In " + layer->file->name + " the key " + in_quotes(layer->prefix + key) +
                " has two values. Remove one.");
  return peek(key);
}

Words Settings::keys() const {
  Words keys;
  for (const Layer& layer : layers_) {
    for (const auto& item : layer.values->items()) {
      if (layer_with(item.key()) == &layer) keys.push_back(item.key());
    }
  }
  return keys;
}

std::optional<std::string> Settings::text(const std::string& key) const {
  const Json* value = take(key);
  if (value == nullptr) return std::nullopt;
  if (value->is_structured()) reject(key, "text");
  return scalar_text(*value);
}

std::optional<std::string> Settings::choice(const std::string& key, const Words& choices) const {
  if (!has(key)) return std::nullopt;
  std::string chosen = lower_case(trim(text(key).value_or("")));
  if (std::ranges::count(choices, chosen) == 0) reject(key, "one of " + join(choices));
  return chosen;
}

std::optional<bool> Settings::flag(const std::string& key) const {
  const auto word = choice(key, {"true", "false", "yes", "no", "1", "0"});
  return word ? std::optional{word == "true" || word == "yes" || word == "1"} : std::nullopt;
}

std::optional<double> Settings::number(const std::string& key) const {
  if (!has(key)) return std::nullopt;
  const auto value = parse_decimal(text(key).value_or(""));
  if (!value) reject(key, "a number");
  return value;
}

std::optional<double> Settings::positive(const std::string& key) const {
  const auto value = number(key);
  if (value && *value <= 0) reject(key, "a number above 0");
  return value;
}

std::optional<std::int64_t> Settings::count(const std::string& key, std::int64_t least,
                                            std::int64_t most) const {
  const auto value = number(key);
  if (!value) return std::nullopt;
  if (*value != std::floor(*value) || *value < static_cast<double>(least) ||
      *value > static_cast<double>(most))
    reject(key, fmt::format("a whole number from {} to {}", least, most));
  return static_cast<std::int64_t>(*value);
}

std::optional<Words> Settings::words(const std::string& key) const {
  const Json* value = take(key);
  if (value == nullptr) return std::nullopt;
  if (value->is_string()) return split(value->get<std::string>());
  if (!value->is_array() || !std::ranges::all_of(*value, &Json::is_string)) reject(key, "a list of words");
  return value->get<Words>();
}

Settings Settings::nested(const std::string& key, const Json& values) const {
  if (!values.is_object()) reject(key, "keys with values");
  Settings inner;
  if (layers_.empty()) return inner;
  const Layer& outer = has(key) ? *layer_with(key) : layers_.front();
  inner.layers_.push_back({outer.file, &values, outer.prefix + key + "."});
  return inner;
}

Settings Settings::section(const std::string& key) const {
  static const Json nothing = Json::object();
  const Json* value = take(key, SettingsFile::Use::opened);
  return nested(key, value == nullptr ? nothing : *value);
}

std::vector<Settings> Settings::sections(const std::string& key) const {
  const Json* list = take(key, SettingsFile::Use::opened);
  if (list == nullptr) return {};
  if (list->is_object()) return {nested(key, *list)};
  if (!list->is_array()) reject(key, "a list");
  std::vector<Settings> all;
  for (const Json& values : *list) all.push_back(nested(key, values));
  return all;
}

void Settings::ignore(std::string_view keys) const {
  for (const std::string& key : split(keys)) {
    // Only a key that matters is worth refusing for its spelling.
    if (std::ranges::any_of(layers_, [&](const Layer& layer) { return layer.values->contains(key); }))
      mark_used(key);
  }
}

void Settings::ignore_if(const std::string& key, const Words& harmless) const {
  if (has(key) && std::ranges::count(harmless, lower_case(scalar_text(*peek(key)))) > 0) mark_used(key);
}

void Settings::ignore_if(const std::string& key, double harmless) const {
  if (!has(key)) return;
  const auto value = parse_decimal(scalar_text(*peek(key)));
  if (value && std::abs(*value - harmless) < 1e-6) mark_used(key);
}

Settings Settings::over(const Settings& defaults) const {
  Settings merged = *this;
  merged.layers_.insert(merged.layers_.end(), defaults.layers_.begin(), defaults.layers_.end());
  return merged;
}

void Settings::reject(const std::string& key, const std::string& wanted) const {
  if (layers_.empty()) bad_package(key + " is missing. Give " + wanted + ".");
  const Json* value = peek(key);
  const Layer& layer = value == nullptr ? layers_.front() : *layer_with(key);
  const std::string found = value == nullptr     ? "missing"
                            : value->is_string() ? in_quotes(value->get<std::string>())
                                                 : std::string{head(to_text(*value), 80)};
  bad_package(layer.prefix + key + " in " + layer.file->name + " is " + found + ". Give " + wanted + ".");
}

Settings SettingsFiles::add(std::string name, Json values) {
  files_.push_back({std::move(name), std::move(values)});
  return Settings{files_.back()};
}

void SettingsFiles::name_unread(Words& notes) const {
  std::map<std::string, UnreadKey> unread;
  for (const SettingsFile& file : files_) {
    find_unread(file, file.values, "", unread);
    if (!file.repeated_keys.empty())
      notes.push_back(file.name + " repeats " + some_of(file.repeated_keys) +
                      ". Only the last value is read.");
  }
  for (const auto& [path, key] : unread) {
    notes.push_back(path + " in " + some_of(key.files) + " is not applied." +
                    (key.meant.empty() ? "" : " Did you mean " + key.meant + "?"));
  }
}

}  // namespace judged::packages
