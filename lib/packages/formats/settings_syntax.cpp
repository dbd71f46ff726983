// Turns YAML, XML and INI into the one tree that Settings reads. Every scalar becomes a string.
#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <pugixml.hpp>
#include <sstream>

#include "base/file.hpp"
#include "packages/formats/settings.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t bytes_per_value = 64;

// A parser's tree takes many times the memory of its text.
void check_settings_size(const Package& package, const fs::path& file, std::uintmax_t mebibytes = 1) {
  if (fs::file_size(package.file(file)) > mebibytes << 20U)
    bad_package(
        fmt::format("{} has more than the {} MiB that it may. Shorten it.", package.shown(file), mebibytes));
}

// Until settle_repeats(), the last value of a repeated key is in a list after `true`, which no text yields.
bool is_repeat(const Json& value) { return value.is_array() && !value.empty() && value[0].is_boolean(); }

void put_value(Json& mapping, const std::string& key, Json value) {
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

struct DocumentOutline : YAML::EventHandler {
  using Mark = YAML::Mark;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(const Mark& mark) override { start = mark; }
  void OnDocumentEnd() override {}
  void OnNull(const Mark&, Anchor) override {}
  void OnAlias(const Mark&, Anchor) override {}
  void OnScalar(const Mark&, const std::string&, Anchor, const std::string&) override { is_empty = false; }
  void OnSequenceStart(const Mark&, const std::string&, Anchor, Style) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const Mark&, const std::string&, Anchor, Style) override {}
  void OnMapEnd() override {}

  Mark start;
  bool is_empty = true;
};

// YAML::Load passes over whatever follows the first document. YAML::LoadAll never ends at a stray comma,
// where the parser finds one empty document after another.
YAML::Node only_document(const std::string& text) {
  constexpr int max_documents = 16;
  std::istringstream stream{text};
  YAML::Parser parser{stream};
  for (int count = 1;; ++count) {
    DocumentOutline outline;
    if (!parser.HandleNextDocument(outline)) return YAML::Load(text);
    if (count > 1 && !outline.is_empty) throw YAML::Exception{outline.start, "a second document starts here"};
    if (count > max_documents) throw YAML::Exception{outline.start, "there is a stray comma or other mark"};
  }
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
        put_value(values, key, std::move(value));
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

Settings SettingsFiles::yaml(const fs::path& file, Bearing bearing) {
  if (!package_.has(file)) return {};
  check_settings_size(package_, file);
  const std::string name = package_.shown(file);
  const std::string text = package_.text(file);
  check_yaml_punctuation(text, name);
  Json values;
  try {
    values = yaml_as_json(only_document(text), 0, room_);
  } catch (const YAML::Exception& error) {
    bad_package(name + " cannot be read as YAML at line " + std::to_string(error.mark.line + 1) + ": " +
                error.msg +
                ". Correct it, with plain spaces in place of tabs and no-break spaces, and no ``` lines.");
  }
  if (values.is_null()) values = Json::object();
  if (!values.is_object()) bad_package(name + " must hold lines of the form `key: value`. Correct it.");
  Settings settings = add(name, std::move(values));
  settle_repeats(files_.back(), files_.back().values, bearing == Bearing::verdicts);
  return settings;
}

Settings SettingsFiles::xml(const fs::path& file) {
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
    const std::string value = take_ini_value(rest);
    if (!value.empty()) put_value(values, key, value);
  }
  Settings settings = add(name, std::move(values));
  settle_repeats(files_.back(), files_.back().values, true);
  return settings;
}

}  // namespace judged::packages
