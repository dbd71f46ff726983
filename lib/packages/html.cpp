// Statements in HTML, read as a browser reads them.
#include <gumbo.h>

#include <ctime>
#include <memory_resource>
#include <span>

#include "base/text.hpp"
#include "packages/public_files.hpp"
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

// The place of the ">" that ends the tag at the start of `text`, or npos.
std::size_t end_of_tag(std::string_view text) {
  std::size_t at = 0;
  while ((at = text.find_first_of("=>", at)) != std::string_view::npos && text[at] == '=') {
    at = text.find_first_not_of(" \t\r\n", at + 1);
    if (at != std::string_view::npos && (text[at] == '"' || text[at] == '\''))
      at = text.find(text[at], at + 1);
  }
  return at;
}

// Some tags hide all that follows them, or turn it into raw text, and gumbo aborts the process at misplaced
// tags within SVG and MathML. They become elements that have no content, so what they held is read as usual.
// Every "<" is looked at, even in a comment or a value, since gumbo may see those end elsewhere.
std::string with_harmless_tags(std::string_view html, HtmlBudget& budget) {
  const std::string lower = lower_case(html);
  const std::map<std::string_view, std::size_t> last_end{{"title", lower.rfind("</title")},
                                                         {"script", lower.rfind("</script")},
                                                         {"style", lower.rfind("</style")},
                                                         {"!--", lower.rfind("-->")}};
  std::string text;
  std::size_t copied = 0;
  const auto replace = [&](std::size_t at, std::size_t size, std::string_view with) {
    text.append(html.substr(copied, at - copied)).append(with);
    copied = at + size;
  };
  for (auto at = lower.find('<'); at != std::string::npos; at = lower.find('<', at + 1)) {
    const auto never_ends = [&](std::string_view name) {
      const auto last = last_end.find(name);
      return last != last_end.end() && (last->second == std::string::npos || last->second < at);
    };
    const std::string_view rest = std::string_view{lower}.substr(at + 1);
    if (rest.starts_with("!--") && never_ends("!--")) replace(at, 1, "&lt;");
    if (rest.empty() || rest[0] < 'a' || rest[0] > 'z') continue;
    const std::string name{rest.substr(0, rest.find_first_of(" \t\r\n\f/<>"))};
    const std::size_t end = end_of_tag(rest);
    budget.spend(std::min(end, rest.size()));
    if (end == std::string_view::npos) {
      replace(at, 1, "&lt;");
    } else if (name == "svg") {
      replace(at + 1, name.size(), "img");
    } else if (is_one_of(name,
                         "math template select frameset iframe noembed noframes textarea xmp plaintext") ||
               never_ends(name) ||
               (rest[end - 1] == '/' &&
                (last_end.contains(name) || gumbo_tag_enum(name.c_str()) == GUMBO_TAG_UNKNOWN))) {
      replace(at + 1, name.size(), "link");
    }
  }
  return text.append(html.substr(copied));
}

std::string_view attribute_of(const GumboElement& element, const char* name) {
  const GumboAttribute* attribute = gumbo_get_attribute(&element.attributes, name);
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
  const bool is_heading = attribute_of(element, "class").find("section-title") != std::string_view::npos;
  const auto found = marks.find(is_heading ? "h2" : gumbo_normalized_tagname(element.tag));
  return found == marks.end() ? std::pair{"", ""} : found->second;
}

class HtmlReader {
 public:
  std::string markdown(std::string_view html) {
    std::string source = with_harmless_tags(html, budget_);
    // These mean plain spaces, while a sample's own U+00A0 must stay. No text has the noncharacter U+FDD0.
    for (const char* space : {"&nbsp;", "&thinsp;"})
      source = replace_all(std::move(source), space, "&#xFDD0;");
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = HtmlBudget::allocate;
    options.deallocator = [](void*, void*) {};
    options.userdata = &budget_;
    options.max_errors = 0;
    add(*gumbo_parse_with_options(&options, source.data(), source.size())->root);
    text_ = replace_all(std::move(text_), "\uFDD0", " ");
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
    if (language_) {
      add_preformatted(element);
    } else if (tag == GUMBO_TAG_PRE) {
      language_.emplace();
      const std::size_t start = text_.size();
      add_preformatted(element);
      std::string block = cut_from(start);
      // A block's first line break is only layout. gumbo drops it after <pre>, but not after <pre><code>.
      const char after_tag = element.original_tag.data[element.original_tag.length];
      if (after_tag == '<' && block.starts_with('\n')) block.erase(0, 1);
      text_ += fenced(block, *std::exchange(language_, std::nullopt));
    } else if (tag == GUMBO_TAG_TABLE) {
      std::vector<Words> outer_rows = std::exchange(rows_, {});
      add_children(element);
      text_ += markdown_table(std::exchange(rows_, std::move(outer_rows)));
    } else if ((tag == GUMBO_TAG_TD || tag == GUMBO_TAG_TH) && !rows_.empty()) {
      const std::size_t start = text_.size();
      add_children(element);
      rows_.back().push_back(cut_from(start));
    } else if (const auto source = attribute_of(element, "src"); tag == GUMBO_TAG_IMG && !source.empty()) {
      text_ += figure_link(source, attribute_of(element, "alt"));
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
    for (const std::string& name : split(attribute_of(element, "class"))) {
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
