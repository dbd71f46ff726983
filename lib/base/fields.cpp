#include "base/fields.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <charconv>
#include <cmath>
#include <sstream>

#include "base/file.hpp"
#include "base/json.hpp"
#include "base/json_size.hpp"
#include "base/text.hpp"

namespace judged {
namespace {

const Json& empty_object() {
  static const Json empty = Json::object();
  return empty;
}

// Scalars stay text: the reader knows which type it wants. The budget stops aliases from multiplying.
Json from_yaml(const YAML::Node& node, std::size_t depth, std::size_t& budget) {
  if (depth > max_json_depth || budget-- == 0) throw BadValue{"it is too large or too deeply nested"};
  if (node.IsScalar()) return node.Scalar();
  if (node.IsNull()) return nullptr;
  Json converted = node.IsMap() ? Json::object() : Json::array();
  for (const auto& entry : node) {
    if (!node.IsMap()) {
      converted.push_back(from_yaml(entry, depth + 1, budget));
    } else if (!converted.emplace(entry.first.Scalar(), from_yaml(entry.second, depth + 1, budget)).second) {
      throw BadValue{"the key " + in_quotes(entry.first.Scalar()) + " stands twice; keep one"};
    }
  }
  return converted;
}

class YamlIgnorer final : public YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  void OnDocumentStart(Mark) override {}
  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnScalar(Mark, Text, YAML::anchor_t, Text) override {}
  void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}
};

// yaml-cpp's tree takes hundreds of times the size of its text, so none is built until the text has passed.
Json parse_yaml(const std::string& text) {
  std::istringstream stream{text};
  YamlIgnorer ignorer;
  YAML::Parser{stream}.HandleNextDocument(ignorer);
  std::size_t budget = 1'000'000;
  return from_yaml(YAML::Load(text), 0, budget);
}

std::string quoted_value(const Json& value) {
  if (value.is_string()) return in_quotes(value.get_ref<const std::string&>());
  return string_bytes_in(value) > (1U << 16U) ? std::string{"a large "} + value.type_name()
                                              : in_quotes(to_text(value));
}

std::optional<std::string> as_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_number() ? std::optional{value.dump()} : std::nullopt;
}

std::optional<double> as_number(const Json& value) {
  if (value.is_number()) return value.get<double>();
  if (!value.is_string()) return std::nullopt;
  const std::string_view text = trim(value.get_ref<const std::string&>());
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() && std::isfinite(number) ? std::optional{number}
                                                                            : std::nullopt;
}

}  // namespace

Fields::Fields() : Fields{empty_object()} {}

Fields::Fields(const Json& object)
    : Fields{std::shared_ptr<const Json>{std::shared_ptr<void>{}, &object}, ""} {}

Fields::Fields(std::shared_ptr<const Json> object, std::string prefix)
    : object_{std::move(object)}, prefix_{std::move(prefix)} {
  if (object_->is_null()) object_ = {object_, &empty_object()};
  if (!object_->is_object()) throw BadValue{"expected keys with values, not " + quoted_value(*object_)};
}

Fields Fields::from_file(const std::filesystem::path& path) {
  const std::string content = read_file(path);
  try {
    // Either parser would spend many times a list's size on it first.
    if (trim(content).starts_with('['))
      throw BadValue{"expected keys with values, not " + in_quotes(trim(content))};
    const bool is_json = lower_case(path.extension().string()) == ".json";
    return {std::make_shared<Json>(is_json ? parse_document(content) : parse_yaml(content)), ""};
  } catch (const YAML::Exception& error) {
    throw BadValue{
        fmt::format("{}: line {}: {}. Indent with plain spaces, and save as UTF-8 with LF or CRLF.",
                    path.string(), error.mark.line + 1, head(error.msg, 200))};
  } catch (const std::runtime_error& error) {
    throw BadValue{path.string() + ": " + error.what()};
  }
}

const Json* Fields::find(const std::string& key) {
  known_.insert(key);
  return has(key) ? &object_->at(key) : nullptr;
}

void Fields::reject(const std::string& key, const std::string& wanted) const {
  if (!has(key)) throw BadValue{fmt::format("{}{} is missing; it must be {}", prefix_, key, wanted)};
  throw BadValue{
      fmt::format("{}{} must be {}, not {}", prefix_, key, wanted, quoted_value(object_->at(key)))};
}

std::optional<std::string> Fields::text(const std::string& key) {
  const Json* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (auto text = as_text(*value)) return text;
  reject(key, "text");
}

std::string Fields::required_text(const std::string& key) {
  if (auto value = text(key)) return std::move(*value);
  reject(key, "text");
}

std::optional<double> Fields::number(const std::string& key, double least, double most) {
  const Json* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (const auto number = as_number(*value); number && *number >= least && *number <= most) return number;
  reject(key, fmt::format("a number from {} to {}", least, most));
}

std::optional<std::int64_t> Fields::integer(const std::string& key, std::int64_t least, std::int64_t most) {
  const Json* value = find(key);
  if (value == nullptr) return std::nullopt;
  const double number = as_number(*value).value_or(NAN);
  if (number == std::floor(number) && number >= static_cast<double>(least) &&
      number <= static_cast<double>(most)) {
    return static_cast<std::int64_t>(number);
  }
  reject(key, fmt::format("a whole number from {} to {}", least, most));
}

std::optional<bool> Fields::flag(const std::string& key) {
  const Json* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (value->is_boolean()) return value->get<bool>();
  if (bool flag = false; YAML::convert<bool>::decode(YAML::Node{as_text(*value).value_or("")}, flag))
    return flag;
  reject(key, "true or false");
}

std::optional<std::vector<std::string>> Fields::texts(const std::string& key) {
  const Json* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (value->is_object()) reject(key, "a list of texts");
  std::vector<std::string> list;
  for (const Json& item : *value) {
    auto text = as_text(item);
    if (!text) reject(key, "a list of texts");
    list.push_back(std::move(*text));
  }
  return list;
}

std::optional<std::vector<std::string>> Fields::words(const std::string& key, std::string_view separators) {
  const Json* value = find(key);
  return value != nullptr && value->is_string() ? split(value->get<std::string>(), separators) : texts(key);
}

Fields Fields::section(const std::string& key) {
  const Json* value = find(key);
  if (value != nullptr && !value->is_object()) reject(key, "keys with values");
  return {{object_, value != nullptr ? value : &empty_object()}, prefix_ + key + "."};
}

std::vector<Fields> Fields::sections(const std::string& key) {
  const Json* value = find(key);
  if (value == nullptr) return {};
  if (!value->is_array() || !std::ranges::all_of(*value, &Json::is_object))
    reject(key, "a list of entries with keys");
  std::vector<Fields> list;
  for (const Json& item : *value)
    list.push_back({{object_, &item}, fmt::format("{}{}[{}].", prefix_, key, list.size())});
  return list;
}

std::string Fields::as_json(const std::vector<std::string>& keys) const {
  Json chosen = Json::object();
  for (const std::string& key : keys) {
    if (has(key)) chosen[key] = object_->at(key);
  }
  return to_text(chosen);
}

bool Fields::has(const std::string& key) const {
  const auto found = object_->find(key);
  return found != object_->end() && !found->is_null();
}

bool Fields::has_number(const std::string& key) const { return has(key) && object_->at(key).is_number(); }

bool Fields::has_section(const std::string& key) const { return has(key) && object_->at(key).is_object(); }

std::vector<std::string> Fields::all_keys() const {
  std::vector<std::string> list;
  for (const auto& [key, value] : object_->get_ref<const Json::object_t&>()) list.push_back(key);
  return list;
}

std::vector<std::string> Fields::keys() const {
  std::vector<std::string> list = all_keys();
  std::erase_if(list, [](const std::string& key) { return key.starts_with('_'); });
  return list;
}

std::vector<Fields::Unknown> Fields::unknown() const {
  std::vector<Unknown> list;
  for (const std::string& key : keys()) {
    if (!known_.contains(key))
      list.push_back({prefix_ + std::string{head(key, 200)}, closest_name(key, known())});
  }
  return list;
}

void Fields::refuse_unknown() const {
  if (const auto list = unknown(); !list.empty())
    throw BadValue{list[0].key + " is unknown; the keys here are " + join(known())};
}

}  // namespace judged
