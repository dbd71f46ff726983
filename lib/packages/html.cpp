// Statements in HTML. It is rarely well-formed, so this goes tag by tag and builds no tree.
#include <charconv>
#include <climits>
#include <cuchar>

#include "base/text.hpp"
#include "packages/statement.hpp"

namespace judged::packages {
namespace {

std::string html_entity(const std::string& name) {
  static const std::map<std::string, std::string> named{
      {"lt", "<"},     {"gt", ">"},    {"amp", "&"},   {"quot", "\""},  {"apos", "'"},   {"nbsp", " "},
      {"le", "≤"},     {"ge", "≥"},    {"ne", "≠"},    {"times", "×"},  {"minus", "−"},  {"middot", "·"},
      {"hellip", "…"}, {"mdash", "—"}, {"ndash", "–"}, {"laquo", "«"},  {"raquo", "»"},  {"ldquo", "“"},
      {"rdquo", "”"},  {"lsquo", "‘"}, {"rsquo", "’"}, {"thinsp", " "}, {"plusmn", "±"}, {"sdot", "⋅"}};
  if (named.contains(name)) return named.at(name);
  if (name.size() > 1 && name[0] == '#') {
    const bool hex = name[1] == 'x' || name[1] == 'X';
    std::uint32_t code = 0;
    std::from_chars(name.data() + (hex ? 2 : 1), name.data() + name.size(), code, hex ? 16 : 10);
    std::string bytes(MB_LEN_MAX, '\0');
    std::mbstate_t state{};
    const std::size_t size = std::c32rtomb(bytes.data(), code, &state);
    if (code != 0 && size <= bytes.size()) return bytes.substr(0, size);
  }
  return "&" + name + ";";
}

class HtmlReader {
 public:
  explicit HtmlReader(std::string_view html) : rest_{html} {}

  std::string markdown() {
    while (!rest_.empty()) {
      const std::size_t entity_end = rest_[0] == '&' ? rest_.substr(0, 10).find(';') : std::string_view::npos;
      if (rest_.starts_with("<!--")) {
        up_to("-->");
      } else if (rest_[0] == '<' && rest_.size() > 1 &&
                 (std::isalpha(static_cast<unsigned char>(rest_[1])) != 0 || rest_[1] == '/' ||
                  rest_[1] == '!' || rest_[1] == '?')) {
        tag(lower_case(up_to(">").substr(1)));
      } else if (entity_end != std::string_view::npos) {
        text_ += html_entity(std::string{up_to(";").substr(1)});
      } else {
        letter(rest_[0]);
        rest_.remove_prefix(1);
      }
    }
    // Polygon writes mathematics between triple dollars.
    return tidied(replace_all(text_, "$$$", "$"));
  }

 private:
  std::string_view up_to(std::string_view end) {
    const std::string_view passed = rest_.substr(0, rest_.find(end));
    rest_.remove_prefix(std::min(rest_.size(), passed.size() + end.size()));
    return passed;
  }

  void letter(char next) {
    if (preformatted_ || std::isspace(static_cast<unsigned char>(next)) == 0) {
      text_ += next;
    } else if (!text_.empty() && text_.back() != ' ' && text_.back() != '\n') {
      text_ += ' ';
    }
  }

  std::string cut_from(std::size_t start) {
    start = std::min(start, text_.size());
    std::string cut = text_.substr(start);
    text_.erase(start);
    return cut;
  }

  void tag(const std::string& inside) {
    static const std::map<std::string, std::pair<std::string, std::string>> marks{
        {"p", {"\n\n", "\n\n"}},
        {"div", {"\n\n", "\n\n"}},
        {"br", {"\n", "\n"}},
        {"ul", {"\n\n", "\n\n"}},
        {"ol", {"\n\n", "\n\n"}},
        {"li", {"\n- ", ""}},
        {"h1", {"\n\n## ", "\n\n"}},
        {"h2", {"\n\n## ", "\n\n"}},
        {"h3", {"\n\n### ", "\n\n"}},
        {"h4", {"\n\n#### ", "\n\n"}},
        {"b", {"**", "**"}},
        {"strong", {"**", "**"}},
        {"i", {"*", "*"}},
        {"em", {"*", "*"}},
        {"code", {"`", "`"}},
        {"tt", {"`", "`"}},
        {"sup", {"^{", "}"}},
        {"sub", {"_{", "}"}},
        {"img", {"(figure)", ""}}};
    const bool closes = inside.starts_with('/');
    const Words words = split(inside, "/ \t\n");
    const std::string name = words.empty() ? "" : words[0];
    if (name == "pre") {
      if (closes && preformatted_) {
        const std::string block = cut_from(start_);
        text_ += fenced(std::string_view{block}.substr(block.starts_with('\n') ? 1 : 0),
                        std::exchange(language_, {}));
      }
      start_ = text_.size();
      preformatted_ = !closes;
    } else if (preformatted_) {
      if (const auto at = inside.find("language-"); at != std::string::npos)
        language_ = inside.substr(at + 9, inside.find_first_of("\"' ", at) - at - 9);
      if (name == "br" || (name == "div" && closes)) text_ += '\n';
    } else if (name == "head" && closes) {
      text_.clear();
    } else if ((name == "script" || name == "style") && !closes) {
      up_to(name == "script" ? "</script>" : "</style>");
    } else if (name == "td" || name == "th") {
      if (closes && !rows_.empty()) rows_.back().push_back(cut_from(cell_start_));
      cell_start_ = text_.size();
    } else if (name == "tr" && !closes) {
      rows_.emplace_back();
    } else if (name == "table" && closes) {
      text_ += markdown_table(std::exchange(rows_, {}));
    } else if (inside.find("section-title") != std::string::npos) {
      text_ += "\n\n## ";
    } else if (marks.contains(name)) {
      text_ += closes ? marks.at(name).second : marks.at(name).first;
    }
  }

  std::string_view rest_;
  std::string text_;
  std::size_t start_{};  // of the preformatted text
  std::string language_;
  std::size_t cell_start_{};
  bool preformatted_{};
  std::vector<Words> rows_;
};

}  // namespace

std::string html_to_markdown(std::string_view html) { return HtmlReader{html}.markdown(); }

}  // namespace judged::packages
