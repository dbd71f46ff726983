// Turns YAML, XML and INI into the one tree that Settings reads. Every scalar becomes a string.
#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <pugixml.hpp>

#include "packages/formats/settings.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t bytes_per_value = 64;

// A parser's tree takes many times the memory of its text.
void check_settings_size(const Package& package, const fs::path& file) {
  if (fs::file_size(package.file(file)) > 1U << 20U)
    bad_package(package.shown(file) + " has more than the 1 MiB that a file of settings may. Shorten it.");
}

// yaml-cpp spends hundreds of bytes on each token, even before it finds a mistake.
void check_yaml_punctuation(const std::string& text, const std::string& name) {
  constexpr std::string_view marks = "[]{},:-?&*!\"'";
  const auto is_mark = [&](char letter) { return marks.find(letter) != std::string_view::npos; };
  if (std::ranges::count_if(text, is_mark) > 100'000)
    bad_package(name + " has more than the 100,000 punctuation marks that a YAML file may. Shorten it.");
}

Json yaml_as_json(const YAML::Node& node, std::size_t depth, std::int64_t& room) {
  room -= bytes_per_value + (node.IsScalar() ? std::ssize(node.Scalar()) : 0);
  if (room < 0 || depth > max_json_depth) throw YAML::Exception{node.Mark(), "it is too large or too deep"};
  if (node.IsScalar()) return node.Scalar();
  Json values;
  if (node.IsSequence()) {
    values = Json::array();
    for (const auto& item : node) values.push_back(yaml_as_json(item, depth + 1, room));
  } else if (node.IsMap()) {
    values = Json::object();
    Json merged = Json::object();
    for (const auto& item : node) {
      const std::string& key = item.first.Scalar();
      room -= std::ssize(key);
      Json value = yaml_as_json(item.second, depth + 1, room);
      if (key == "<<" && value.is_object()) {
        merged.insert(value.begin(), value.end());
      } else if (!value.is_null()) {
        if (values.contains(key) && values.at(key) != value)
          throw YAML::Exception{item.first.Mark(), "the key " + in_quotes(key) + " has two values"};
        values[key] = std::move(value);
      }
    }
    values.insert(merged.begin(), merged.end());
  }
  return values;
}

// An element that holds only text is that text. A name that comes again makes a list.
Json xml_as_json(const pugi::xml_node& element, std::size_t depth, const std::string& file) {
  if (depth > max_json_depth) bad_package(file + " has elements more than 64 deep. Download it again.");
  Json values = Json::object();
  const auto put = [&](const char* name, Json value) {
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

// Takes it from the start of `rest`. Within quotes it may go on for several lines.
std::string take_ini_value(std::string_view& rest, const std::string& file) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  if (!rest.starts_with('"') && !rest.starts_with('\''))
    return std::string{trim(rest.substr(0, rest.find_first_of(";\n")))};
  const std::size_t end = rest.find(rest[0], 1);
  if (end == std::string_view::npos) bad_package(file + " has a quotation mark without its mate. Add that.");
  std::string value{rest.substr(1, end - 1)};
  rest.remove_prefix(end);
  return value;
}

}  // namespace

Settings SettingsFiles::yaml(const fs::path& file) {
  if (!package_.has(file)) return {};
  check_settings_size(package_, file);
  const std::string name = package_.shown(file);
  const std::string text = package_.text(file);
  check_yaml_punctuation(text, name);
  Json values;
  try {
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (document.IsNull()) continue;
      if (!values.is_null()) throw YAML::Exception{document.Mark(), "a second document starts here"};
      values = yaml_as_json(document, 0, room_);
    }
  } catch (const YAML::Exception& error) {
    bad_package(name + " cannot be read as YAML at line " + std::to_string(error.mark.line + 1) + ": " +
                error.msg +
                ". Correct it, with plain spaces in place of tabs and no-break spaces, and no ``` lines.");
  }
  if (values.is_null()) values = Json::object();
  if (!values.is_object()) bad_package(name + " must hold lines of the form `key: value`. Correct it.");
  return add(name, std::move(values));
}

Settings SettingsFiles::xml(const fs::path& file) {
  if (!package_.has(file)) return {};
  check_settings_size(package_, file);
  const std::string name = package_.shown(file);
  pugi::xml_document document;
  if (const auto parsed = document.load_file(package_.file(file).c_str()); !parsed)
    bad_package(fmt::format("{} cannot be read at byte {}: {}. Download it again.", name, parsed.offset,
                            parsed.description()));
  return add(name, xml_as_json(document.document_element(), 0, name));
}

Settings SettingsFiles::ini(const fs::path& file) {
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
    const std::string value = take_ini_value(rest, name);
    if (value.empty()) continue;
    if (values.value(key, value) != value)
      bad_package(name + " gives the key " + in_quotes(key) + " two values. Remove one.");
    values[key] = value;
  }
  return add(name, std::move(values));
}

}  // namespace judged::packages
