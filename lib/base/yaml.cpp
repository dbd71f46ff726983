#include "base/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <sstream>

#include "base/fields.hpp"
#include "base/file.hpp"

namespace judged {
namespace {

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

// yaml-cpp's tree takes hundreds of times the size of its text, so none is built until the text has passed.
// YAML::LoadAll never ends at a stray comma, where the parser finds one empty document after another.
YAML::Node first_document(const std::string& text, bool refuses_second) {
  constexpr int max_documents = 16;
  std::istringstream stream{text};
  YAML::Parser parser{stream};
  for (int count = 1;; ++count) {
    DocumentOutline outline;
    if (!parser.HandleNextDocument(outline) || !refuses_second) return YAML::Load(text);
    if (count > 1 && !outline.is_empty) throw YAML::Exception{outline.start, "a second document starts here"};
    if (count > max_documents) throw YAML::Exception{outline.start, "there is a stray comma or other mark"};
  }
}

Json node_as_json(const YAML::Node& node, std::size_t depth, YamlReader& reader) {
  constexpr std::int64_t bytes_per_value = 64;
  reader.room -= bytes_per_value + (node.IsScalar() ? std::ssize(node.Scalar()) : 0);
  if (reader.room < 0 || depth > max_json_depth)
    throw YAML::Exception{node.Mark(), "it is too large or too deeply nested"};
  if (node.IsScalar()) return node.Scalar();
  if (node.IsNull()) return nullptr;
  Json values = node.IsMap() ? Json::object() : Json::array();
  Json merged = Json::object();
  for (const auto& item : node) {
    if (!node.IsMap()) {
      values.push_back(node_as_json(item, depth + 1, reader));
      continue;
    }
    const std::string& key = item.first.Scalar();
    reader.room -= std::ssize(key);
    if (Json value = node_as_json(item.second, depth + 1, reader); key == "<<" && value.is_object()) {
      merged.insert(value.begin(), value.end());
    } else {
      reader.put(values, key, std::move(value));
    }
  }
  if (!merged.empty()) values.insert(merged.begin(), merged.end());
  return values;
}

void put_once(Json& mapping, const std::string& key, Json value) {
  if (!mapping.emplace(key, std::move(value)).second)
    throw BadValue{"the key " + in_quotes(key) + " stands twice; keep one"};
}

}  // namespace

Json YamlReader::read(const std::string& text) try {
  return node_as_json(first_document(text, refuses_second_document), 0, *this);
} catch (const YAML::Exception& error) {
  throw BadYaml{"line " + std::to_string(error.mark.line + 1) + ": " + std::string{head(error.msg, 200)}};
}

Fields Fields::from_file(const std::filesystem::path& path) {
  const std::string content = read_file(path);
  try {
    // Either parser would spend many times a list's size on it first.
    if (trim(content).starts_with('['))
      throw BadValue{"expected keys with values, not " + in_quotes(trim(content))};
    YamlReader yaml{.put = put_once};
    yaml.room += std::ssize(content);
    const bool is_json = lower_case(path.extension().string()) == ".json";
    const auto values = std::make_shared<Json>(is_json ? parse_document(content) : yaml.read(content));
    Fields fields{*values};
    fields.object_ = {values, fields.object_.get()};
    return fields;
  } catch (const BadYaml& error) {
    throw BadValue{path.string() + ": " + error.what() +
                   ". Indent with plain spaces, and save as UTF-8 with LF or CRLF."};
  } catch (const std::runtime_error& error) {
    throw BadValue{path.string() + ": " + error.what()};
  }
}

}  // namespace judged
