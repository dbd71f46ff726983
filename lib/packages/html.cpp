// Statements in HTML, read as a browser reads them.
#include <gumbo.h>

#include <ctime>
#include <memory_resource>
#include <span>

#include "base/text.hpp"
#include "packages/statement.hpp"

namespace judged::packages {
namespace {

[[noreturn]] void refuse_html() {
  bad_package("Its statement's HTML has too many tags, or they go too deep. Simplify the statement.");
}

// Misnested tags can cost the square of their number in time and in memory. gumbo has no limits of its own,
// but it allocates for each tag and attribute, and its tree is freed with the arena.
class HtmlBudget {
 public:
  void spend(std::size_t bytes) {
    if ((spent_ += bytes) > 256U << 20U) refuse_html();
    if (++calls_ % 256 == 0 && std::clock() - start_ > 5 * CLOCKS_PER_SEC) refuse_html();
  }

  static void* allocate(void* self, std::size_t bytes) {
    auto& budget = *static_cast<HtmlBudget*>(self);
    budget.spend(bytes);
    return budget.arena_.allocate(std::max<std::size_t>(bytes, 1));
  }

 private:
  std::pmr::monotonic_buffer_resource arena_;
  std::clock_t start_ = std::clock();
  std::size_t spent_{};
  std::size_t calls_{};
};

// gumbo aborts the process at some misplaced tags within SVG and MathML, so their own tags get other names.
std::string without_foreign_elements(std::string_view html) {
  std::string text{html};
  const std::string lower = lower_case(html);
  for (const auto& [tag, stand_in] : {std::pair<std::string_view, std::string_view>{"<svg", "<map"},
                                      {"</svg", "</map"},
                                      {"<math", "<data"},
                                      {"</math", "</data"}}) {
    for (auto at = lower.find(tag); at != std::string::npos; at = lower.find(tag, at + 1))
      text.replace(at, tag.size(), stand_in);
  }
  return text;
}

std::string_view class_of(const GumboElement& element) {
  const GumboAttribute* attribute = gumbo_get_attribute(&element.attributes, "class");
  return attribute == nullptr ? "" : attribute->value;
}

// What stands before and after an element's content.
std::pair<std::string_view, std::string_view> marks_of(const GumboElement& element) {
  static const std::map<std::string_view, std::pair<std::string_view, std::string_view>> marks{
      {"p", {"\n\n", "\n\n"}},
      {"div", {"\n\n", "\n\n"}},
      {"ul", {"\n\n", "\n\n"}},
      {"ol", {"\n\n", "\n\n"}},
      {"li", {"\n- ", ""}},
      {"br", {"\n", ""}},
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
  const bool is_heading = class_of(element).find("section-title") != std::string_view::npos;
  const auto found = marks.find(is_heading ? "h2" : gumbo_normalized_tagname(element.tag));
  return found == marks.end() ? std::pair{"", ""} : found->second;
}

class HtmlReader {
 public:
  std::string markdown(std::string_view html) {
    const std::string source = without_foreign_elements(html);
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = HtmlBudget::allocate;
    options.deallocator = [](void*, void*) {};
    options.userdata = &budget_;
    options.max_errors = 0;
    add(*gumbo_parse_with_options(&options, source.data(), source.size())->root);
    for (const char* space : {"\u00A0", "\u2009"}) text_ = replace_all(std::move(text_), space, " ");
    // Polygon writes mathematics between triple dollars.
    return tidied(replace_all(std::move(text_), "$$$", "$"));
  }

 private:
  void add(const GumboNode& node) {
    if (node.type == GUMBO_NODE_TEXT || node.type == GUMBO_NODE_WHITESPACE) add_text(node.v.text.text);
    if (node.type != GUMBO_NODE_ELEMENT) return;
    const GumboElement& element = node.v.element;
    const GumboTag tag = element.tag;
    if (tag == GUMBO_TAG_HEAD || tag == GUMBO_TAG_SCRIPT || tag == GUMBO_TAG_STYLE) return;
    if (tag == GUMBO_TAG_MAP) {  // an <svg>, by now
      text_ += "(figure)";
    } else if (language_) {
      add_preformatted(element);
    } else if (tag == GUMBO_TAG_PRE) {
      language_.emplace();
      const std::size_t start = text_.size();
      add_preformatted(element);
      const std::string block = cut_from(start);
      text_ += fenced(block, *std::exchange(language_, std::nullopt));
    } else if (tag == GUMBO_TAG_TABLE) {
      std::vector<Words> outer_rows = std::exchange(rows_, {});
      add_children(element);
      text_ += markdown_table(std::exchange(rows_, std::move(outer_rows)));
    } else if ((tag == GUMBO_TAG_TD || tag == GUMBO_TAG_TH) && !rows_.empty()) {
      const std::size_t start = text_.size();
      add_children(element);
      rows_.back().push_back(cut_from(start));
    } else {
      if (tag == GUMBO_TAG_TR) rows_.emplace_back();
      const auto [before, after] = marks_of(element);
      text_ += before;
      add_children(element);
      text_ += after;
    }
  }

  void add_children(const GumboElement& element) {
    if (++depth_ > 1000) refuse_html();
    for (const void* child : std::span{element.children.data, element.children.length})
      add(*static_cast<const GumboNode*>(child));
    --depth_;
  }

  void add_preformatted(const GumboElement& element) {
    for (const std::string& name : split(class_of(element))) {
      if (name.starts_with("language-")) language_ = lower_case(name.substr(name.find('-') + 1));
    }
    add_children(element);
    if (element.tag == GUMBO_TAG_BR || element.tag == GUMBO_TAG_DIV) text_ += '\n';
  }

  void add_text(std::string_view text) {
    for (const char letter : text) {
      if (language_ || std::isspace(static_cast<unsigned char>(letter)) == 0) {
        text_ += letter;
      } else if (!text_.empty() && text_.back() != ' ' && text_.back() != '\n') {
        text_ += ' ';
      }
    }
  }

  std::string cut_from(std::size_t start) {
    budget_.spend(text_.size() - start);
    std::string cut = text_.substr(start);
    text_.erase(start);
    return cut;
  }

  HtmlBudget budget_;
  std::string text_;
  std::optional<std::string> language_;  // set within <pre>
  std::vector<Words> rows_;              // of the innermost table
  int depth_{};
};

}  // namespace

std::string html_to_markdown(std::string_view html) { return HtmlReader{}.markdown(html); }

}  // namespace judged::packages
