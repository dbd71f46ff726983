// Turns YAML, XML and INI into the one tree that Fields reads. Every scalar becomes a string.
#include <fmt/core.h>

#include <pugixml.hpp>

#include "base/file.hpp"
#include "packages/formats/settings.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

// A parser's tree takes many times the memory of its text.
void check_settings_size(const Package& package, const fs::path& file, std::uintmax_t mebibytes = 1) {
  if (fs::file_size(package.file(file)) > mebibytes << 20U)
    bad_package(
        fmt::format("{} has more than the {} MiB that it may. Shorten it.", package.shown(file), mebibytes));
}

// Until settle_repeats(), the last value of a repeated key is in a list after `true`, which no text yields.
bool is_repeat(const Json& value) { return value.is_array() && !value.empty() && value[0].is_boolean(); }

void put_value(Json& mapping, const std::string& key, Json value) {
  if (value.is_null()) return;
  Json& place = mapping[key];
  place = place.is_null() || place == value ? std::move(value) : Json::array({true, std::move(value)});
}

void settle_repeats(SettingsFile& file, Json& values, bool may_change_verdicts) {
  static const Words descriptions = split("name title content");
  if (!values.is_structured()) return;
  for (const auto& item : values.items()) {
    Json& value = item.value();
    const bool matters = may_change_verdicts && std::ranges::count(descriptions, item.key()) == 0;
    if (is_repeat(value)) {
      value = Json(std::move(value[1]));
      file.repeated_keys.push_back(in_quotes(item.key()));
      if (matters) file.ambiguous.insert(&value);
    }
    settle_repeats(file, value, matters);
  }
}

// yaml-cpp spends hundreds of bytes on each token, even before it finds a mistake.
void check_yaml_punctuation(const std::string& text, const std::string& name) {
  constexpr std::string_view marks = "[]{},:-?&*!\"'";
  const auto is_mark = [&](char letter) { return marks.find(letter) != std::string_view::npos; };
  if (std::ranges::count_if(text, is_mark) > 100'000)
    bad_package(name + " has more than the 100,000 punctuation marks that a YAML file may. Shorten it.");
}

// An element that holds only text is that text. A name that comes again makes a list.
Json xml_as_json(const pugi::xml_node& element, std::size_t depth, const std::string& file) {
  if (depth > max_json_depth) bad_package(file + " has elements more than 64 deep. Download it again.");
  Json values = Json::object();
  const auto put = [&](const char* name, Json value) {
    if (values.size() > 1000) bad_package(file + " has over 1,000 names in one element. Download it again.");
    Json& place = values[name];
    if (place.is_null()) {
      place = std::move(value);
      return;
    }
    if (!place.is_array()) place = Json::array({std::move(place)});
    place.push_back(std::move(value));
  };
  for (const auto& attribute : element.attributes()) put(attribute.name(), attribute.value());
  for (const auto& child : element.children()) {
    if (child.type() == pugi::node_element) put(child.name(), xml_as_json(child, depth + 1, file));
  }
  const std::string_view text = trim(element.text().get());
  return values.empty() && !text.empty() && depth > 0 ? Json(text) : values;
}

// Takes it from the start of `rest`. Within quotes it may go on for several lines. A quotation mark whose
// mate does not end the value is a part of the text, as in 'Tis.
std::string take_ini_value(std::string_view& rest) {
  const auto unquoted = [](std::string_view text) { return trim(text.substr(0, text.find_first_of(";\n"))); };
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  const std::string_view plain = unquoted(rest);
  if (!rest.starts_with('"') && !rest.starts_with('\'')) return std::string{plain};
  if (const std::size_t end = rest.find(rest[0], 1); end != std::string_view::npos) {
    if (const auto after = unquoted(rest.substr(end + 1));
        after.empty() || (after.starts_with('#') && rest[end + 1] != '#')) {
      std::string value{rest.substr(1, end - 1)};
      rest.remove_prefix(end);
      return value;
    }
  }
  return std::string{plain.size() > 1 && plain.ends_with(rest[0]) ? plain.substr(1, plain.size() - 2)
                                                                  : plain};
}

}  // namespace

SettingsFiles::SettingsFiles(const Package& package)
    : package_{package}, yaml_{.put = put_value, .refuses_second_document = true} {}

Fields SettingsFiles::yaml(const fs::path& file, Bearing bearing) {
  if (!package_.has(file)) return {};
  check_settings_size(package_, file);
  const std::string name = package_.shown(file);
  const std::string text = package_.text(file);
  check_yaml_punctuation(text, name);
  Json values;
  try {
    values = yaml_.read(text);
  } catch (const BadYaml& error) {
    bad_package(name + " cannot be read as YAML at " + error.what() +
                ". Correct it, with plain spaces in place of tabs and no-break spaces, and no ``` lines.");
  }
  if (values.is_null()) values = Json::object();
  if (!values.is_object()) bad_package(name + " must hold lines of the form `key: value`. Correct it.");
  Fields settings = add(name, std::move(values));
  settle_repeats(files_.back(), files_.back().values, bearing == Bearing::verdicts);
  return settings;
}

Fields SettingsFiles::xml(const fs::path& file) {
  if (!package_.has(file)) return {};
  check_settings_size(package_, file, 16);
  const std::string name = package_.shown(file);
  std::string bytes = read_file(package_.file(file));
  if (std::ranges::count(bytes, '<') + std::ranges::count(bytes, '=') > 1'000'000)
    bad_package(name + " has more than the 1,000,000 tags and attributes that it may. Shorten it.");
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer_inplace(bytes.data(), bytes.size()); !parsed)
    bad_package(fmt::format("{} cannot be read at byte {}: {}. Download it again.", name, parsed.offset,
                            parsed.description()));
  return add(name, xml_as_json(document.document_element(), 0, name));
}

Fields SettingsFiles::ini(const fs::path& file) {
  if (!package_.has(file)) return {};
  check_settings_size(package_, file);
  const std::string name = package_.shown(file);
  const std::string text = package_.text(file);
  Json values = Json::object();
  for (std::string_view rest = trim(text); !rest.empty();
       rest = trim(rest.substr(std::min(rest.find('\n'), rest.size())))) {
    if (rest.starts_with(';') || rest.starts_with('#') || rest.starts_with('[')) continue;
    const std::size_t sign = rest.find_first_of("=\n");
    if (sign == std::string_view::npos || rest[sign] != '=')
      bad_package(name + " has the line " + in_quotes(rest.substr(0, sign)) + ". Write it as `key = value`.");
    const std::string key = lower_case(trim(rest.substr(0, sign)));
    rest.remove_prefix(sign + 1);
    const std::string value = take_ini_value(rest);
    if (!value.empty()) put_value(values, key, value);
  }
  Fields settings = add(name, std::move(values));
  settle_repeats(files_.back(), files_.back().values, true);
  return settings;
}

}  // namespace judged::packages
