#include "base/fields.hpp"

#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "base/json_size.hpp"
#include "base/number.hpp"

namespace judged {
namespace {

const Json& empty_object() {
  static const Json empty = Json::object();
  return empty;
}

const Json* member_of(const Json& object, const std::string& key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

std::string quoted_value(const Json& value) {
  if (value.is_string()) return in_quotes(value.get_ref<const std::string&>());
  return string_bytes_in(value) > (1U << 16U) ? std::string{"a large "} + value.type_name()
                                              : in_quotes(to_text(value));
}

std::string without_exponent(double number) {
  std::array<char, 400> text{};
  return {text.begin(), std::to_chars(text.begin(), text.end(), number, std::chars_format::fixed).ptr};
}

}  // namespace

Fields::Fields() : Fields{empty_object()} {}

Fields::Fields(const Json& object, Typing typing, Origin* origin)
    : object_{std::shared_ptr<void>{}, object.is_null() ? &empty_object() : &object},
      typing_{typing},
      origin_{origin} {
  if (!object_->is_object()) throw BadValue{"expected keys with values, not " + quoted_value(object)};
}

// The first of these fields and their defaults that has the key, or else these.
const Fields& Fields::holder_of(const std::string& key) const {
  for (const Fields* layer = this; layer != nullptr; layer = layer->defaults_.get()) {
    if (member_of(*layer->object_, key) != nullptr) return *layer;
    if (layer->origin_ != nullptr)
      layer->origin_->note(*layer->object_, layer->prefix_, key, Origin::Use::looked_for);
  }
  return *this;
}

const Json* Fields::peek(const std::string& key) const { return member_of(*holder_of(key).object_, key); }

const Json* Fields::take(const std::string& key, Origin::Use use) const {
  const Fields& holder = holder_of(key);
  // A default that gives way has had its effect too.
  for (const Fields* layer = this; layer != nullptr; layer = layer->defaults_.get()) {
    if (layer->origin_ == nullptr) {
      layer->known_.insert(key);
    } else if (member_of(*layer->object_, key) != nullptr) {
      layer->origin_->note(*layer->object_, layer->prefix_, key,
                           layer == &holder ? use : Origin::Use::ignored);
    }
  }
  return member_of(*holder.object_, key);
}

void Fields::reject(const std::string& key, const std::string& wanted) const {
  const Fields& holder = holder_of(key);
  const std::string path = holder.path_of(key);
  const std::string found = has(key) ? quoted_value(*peek(key)) : "";
  if (holder.origin_ != nullptr) holder.origin_->refuse(path, found, wanted);
  throw BadValue{found.empty() ? path + " is missing; it must be " + wanted
                               : path + " must be " + wanted + ", not " + found};
}

std::optional<std::string> Fields::as_text(const Json& value) const {
  if (value.is_string()) return value.get<std::string>();
  const bool stands_in =
      (value.is_number() && typing_ != Typing::strict) || (value.is_boolean() && typing_ == Typing::untyped);
  return stands_in ? std::optional{value.dump()} : std::nullopt;
}

// NaN, which is within no range, if it is no number.
double Fields::as_number(const Json& value) const {
  if (value.is_number()) return value.get<double>();
  if (!value.is_string() || typing_ == Typing::strict) return NAN;
  return parse_decimal(value.get_ref<const std::string&>()).value_or(NAN);
}

const Json& Fields::value(const std::string& key) const {
  static const Json absent;
  const Json* found = take(key);
  return found == nullptr ? absent : *found;
}

std::string Fields::required_text(const std::string& key) const {
  if (auto text = as_text(value(key))) return std::move(*text);
  reject(key, "text");
}

std::string_view Fields::required_view(const std::string& key, std::size_t max_bytes) const {
  const auto* text = value(key).get_ptr<const std::string*>();
  if (text != nullptr && text->size() <= max_bytes) return *text;
  reject(key, "a string of at most " + std::to_string(max_bytes) + " bytes");
}

double Fields::required_number(const std::string& key, double least, double most) const {
  if (const double number = as_number(value(key)); number >= least && number <= most) return number;
  reject(key, std::isinf(least)
                  ? "a number"
                  : "a number from " + without_exponent(least) + " to " + without_exponent(most));
}

std::int64_t Fields::required_integer(const std::string& key, std::int64_t least, std::int64_t most) const {
  const double number = as_number(value(key));
  if (number == std::floor(number) && number >= static_cast<double>(least) &&
      number <= static_cast<double>(most)) {
    return static_cast<std::int64_t>(number);
  }
  reject(key, "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
}

std::string Fields::required_choice(const std::string& key, const Words& choices) const {
  const Json& found = value(key);
  const std::string loosely = typing_ == Typing::strict ? "" : lower_case(trim(as_text(found).value_or("")));
  for (const std::string& one : choices) {
    if (typing_ == Typing::strict ? found == one : loosely == lower_case(one)) return one;
  }
  reject(key, "one of " + join(choices));
}

std::optional<std::string> Fields::text(const std::string& key) const {
  return take(key) == nullptr ? std::nullopt : std::optional{required_text(key)};
}

std::optional<double> Fields::number(const std::string& key, double least, double most) const {
  return take(key) == nullptr ? std::nullopt : std::optional{required_number(key, least, most)};
}

std::optional<std::int64_t> Fields::integer(const std::string& key, std::int64_t least,
                                            std::int64_t most) const {
  return take(key) == nullptr ? std::nullopt : std::optional{required_integer(key, least, most)};
}

std::optional<std::string> Fields::choice(const std::string& key, const Words& choices) const {
  return take(key) == nullptr ? std::nullopt : std::optional{required_choice(key, choices)};
}

std::optional<double> Fields::positive(const std::string& key) const {
  const auto found = number(key);
  if (found && *found <= 0) reject(key, "a number above 0");
  return found;
}

std::optional<bool> Fields::flag(const std::string& key) const {
  // YAML's words.
  static const std::map<std::string, bool> meanings{{"true", true}, {"false", false}, {"yes", true},
                                                    {"no", false},  {"on", true},     {"off", false},
                                                    {"y", true},    {"n", false}};
  const Json& found = value(key);
  if (found.is_null()) return std::nullopt;
  if (found.is_boolean()) return found.get<bool>();
  const std::string word = typing_ == Typing::strict ? "" : lower_case(trim(as_text(found).value_or("")));
  if (meanings.contains(word)) return meanings.at(word);
  if (typing_ == Typing::untyped && (word == "1" || word == "0")) return word == "1";
  reject(key, "true or false");
}

std::optional<Words> Fields::texts(const std::string& key) const {
  const Json& found = value(key);
  if (found.is_null()) return std::nullopt;
  if (typing_ == Typing::strict ? !found.is_array() : found.is_object()) reject(key, "a list of texts");
  Words list;
  for (const Json& item : found) {
    auto text = as_text(item);
    if (!text) reject(key, "a list of texts");
    list.push_back(std::move(*text));
  }
  return list;
}

std::optional<Words> Fields::words(const std::string& key, std::string_view separators) const {
  const auto* text = value(key).get_ptr<const std::string*>();
  return text != nullptr ? split(*text, separators) : texts(key);
}

Fields Fields::inner(const Json& object, const std::string& name) const {
  Fields fields{object, typing_, origin_};
  fields.object_ = {object_, &object};
  fields.prefix_ = prefix_ + name + ".";
  return fields;
}

Fields Fields::section(const std::string& key) const {
  const Json* found = take(key, Origin::Use::opened);
  if (found != nullptr && !found->is_object()) reject(key, "keys with values");
  return holder_of(key).inner(found != nullptr ? *found : empty_object(), key);
}

std::vector<Fields> Fields::sections(const std::string& key) const {
  const Json* found = take(key, Origin::Use::opened);
  if (found == nullptr) return {};
  if (found->is_object() && typing_ == Typing::untyped) return {section(key)};
  if (!found->is_array() || !std::ranges::all_of(*found, &Json::is_object))
    reject(key, "a list of entries with keys");
  std::vector<Fields> list;
  for (const Json& item : *found)
    list.push_back(holder_of(key).inner(item, key + "[" + std::to_string(list.size()) + "]"));
  return list;
}

Fields Fields::required_section(const std::string& key) const {
  if (!has(key)) reject(key, "keys with values");
  return section(key);
}

std::vector<Fields> Fields::required_sections(const std::string& key, std::size_t most) const {
  if (const Json* found = peek(key); found == nullptr || found->empty() || found->size() > most)
    reject(key, "a list of 1 to " + std::to_string(most) + " entries with keys");
  return sections(key);
}

void Fields::ignore(std::string_view keys) const {
  // One that is absent is not looked for, as only a key that matters is worth a word about its spelling.
  for (const std::string& key : split(keys)) {
    if (object_->contains(key)) take(key, Origin::Use::ignored);
  }
}

void Fields::ignore_if(const std::string& key, const Words& harmless) const {
  if (has(key) && std::ranges::count(harmless, lower_case(as_text(*peek(key)).value_or(""))) > 0)
    take(key, Origin::Use::ignored);
}

void Fields::ignore_if(const std::string& key, double harmless) const {
  if (has(key) && std::abs(as_number(*peek(key)) - harmless) < 1e-6) take(key, Origin::Use::ignored);
}

Fields Fields::over(const Fields& defaults) const {
  Fields layered = *this;
  layered.defaults_ = std::make_shared<Fields>(defaults_ ? defaults_->over(defaults) : defaults);
  return layered;
}

bool Fields::has_number(const std::string& key) const { return has(key) && peek(key)->is_number(); }

bool Fields::has_section(const std::string& key) const { return has(key) && peek(key)->is_object(); }

Words Fields::all_keys() const {
  Words list;
  for (const auto& [key, value] : object_->get_ref<const Json::object_t&>()) list.push_back(key);
  return list;
}

Words Fields::keys() const {
  Words list = all_keys();
  std::erase_if(list, [](const std::string& key) { return key.starts_with('_'); });
  return list;
}

std::string Fields::as_json(const Words& keys) const {
  Json chosen = Json::object();
  for (const std::string& key : keys) {
    if (has(key)) chosen[key] = *peek(key);
  }
  return to_text(chosen);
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
