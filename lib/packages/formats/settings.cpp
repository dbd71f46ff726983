#include "packages/formats/settings.hpp"

namespace judged::packages {
namespace {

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
  if (const auto missed = file.missed.find(&value); missed != file.missed.end()) {
    std::ranges::copy_if(missed->second, std::back_inserter(absent),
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

void SettingsFile::note(const Json& object, const std::string& prefix, const std::string& key, Use use) {
  if (use == Use::looked_for) {
    missed[&object].insert(key);
    return;
  }
  const Json* value = &object.at(key);
  if (use != Use::ignored && ambiguous.contains(value))
    bad_package("In " + name + " the key " + in_quotes(prefix + key) + " has two values. Remove one.");
  used[value] = std::max(used[value], use);
}

void SettingsFile::refuse(const std::string& path, const std::string& found, const std::string& wanted) {
  bad_package(path + " in " + name + " is " + (found.empty() ? "missing" : found) + ". Give " + wanted + ".");
}

Fields SettingsFiles::add(std::string name, Json values) {
  SettingsFile& file = files_.emplace_back();
  file.name = std::move(name);
  file.values = std::move(values);
  return Fields{file.values, Fields::Typing::untyped, &file};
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
