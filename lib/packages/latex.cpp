// Statements in LaTeX. A command that is not known stays as it is, so that nothing is lost.
#include <set>

#include "base/number.hpp"
#include "base/text.hpp"
#include "packages/latex_scanner.hpp"
#include "packages/latex_words.hpp"
#include "packages/public_files.hpp"
#include "packages/statement.hpp"

namespace judged::packages {
namespace {

class LatexReader {
 public:
  explicit LatexReader(const IncludedText& included) : included_{included} {}

  StatementText read(std::string_view latex) {
    allow_for(latex);
    const std::string markdown = tidied(convert(latex, Mode::text));
    return {title_, markdown, left_out_};
  }

 private:
  enum class Mode { text, code, math };

  // The work allowed follows the size of the sources, so that a short runaway is refused quickly.
  void allow_for(std::string_view source) {
    allowed_ = std::min<std::size_t>(allowed_ + 200 * source.size(), 64U << 20U);
  }

  // Macros and includes can call themselves, or double at each step.
  void spend(std::size_t bytes) {
    spent_ += bytes + 16;
    if (depth_ > 100 || spent_ > allowed_)
      bad_package("Its statement's macros, includes or braces go too deep. Simplify the statement.");
  }

  std::string convert(std::string_view source, Mode mode) {
    ++depth_;
    spend(source.size());
    LatexScanner in{source};
    std::string out;
    while (!in.done()) {
      if (in.skip("%")) {
        in.verbatim_up_to("\n");
        in.skip_spaces();
        if (in.at("\n")) out += '\n';
      } else if (in.skip("\\")) {
        if (mode == Mode::text && in.at("#") && (out.empty() || out.ends_with('\n')))
          out += '\\';  // or it would start a heading
        out += command(in, mode);
      } else if (mode == Mode::math) {
        out += in.take(1);
      } else if (!out.empty() && out.back() == '\n' && (in.at(" ") || in.at("\t"))) {
        in.skip_spaces();  // Markdown takes indented text for code
      } else {
        out += piece_of_text(in, mode);
      }
    }
    --depth_;
    return out;
  }

  std::string formula(std::string_view source, bool displayed) {
    const std::string math{trim(convert(source, Mode::math))};
    return displayed ? "\n\n$$" + math + "$$\n\n" : "$" + join(split(math), " ") + "$";
  }

  std::string piece_of_text(LatexScanner& in, Mode mode) {
    if (in.skip("$$")) return formula(in.up_to("$$"), true);
    if (in.skip("$"))
      return mode == Mode::code ? convert(in.up_to("$"), mode) : formula(in.up_to("$"), false);
    if (in.skip("{")) return convert(in.up_to("}"), mode);
    if (in.skip("~")) return " ";
    if (mode == Mode::text) {
      if (in.skip("``") || in.skip("''")) return "\"";
      if (in.skip("`")) return "'";
      if (in.skip("<<")) return "«";
      if (in.skip(">>")) return "»";
      if (in.skip("\"---")) return "—";
      if (in.skip("---")) return "—";
      if (in.skip("--")) return "–";
    }
    return std::string{in.take(1)};
  }

  static std::string code_span(const std::string& code) {
    std::string ticks = "`";
    while (code.find(ticks) != std::string::npos) ticks += '`';
    const char* padding = ticks.size() > 1 ? " " : "";
    return code.empty() ? code : ticks + padding + code + padding + ticks;
  }

  // A switch such as \bf lasts to the end of its group, though Polygon's authors give it an argument.
  static std::string_view styled_source(const LatexStyle& style, LatexScanner& in) {
    if (!style.is_switch || in.at("{")) return in.argument();
    in.skip_spaces();
    return in.up_to("\\rm");
  }

  // Markdown's marks do not nest in themselves or in code, span no paragraphs, and must touch their text.
  std::string styled(const std::string& mark, std::string_view source, Mode mode) {
    if (mode == Mode::code || !open_styles_.insert(mark).second) return convert(source, mode);
    const bool is_code = mark == "`";
    std::string converted = convert(source, is_code ? Mode::code : mode);
    open_styles_.erase(mark);
    if (converted.find("\n```") != std::string::npos) return converted;
    std::string out;
    for (LatexScanner paragraphs{converted}; !paragraphs.done();) {
      const std::string_view part = paragraphs.verbatim_up_to("\n\n");
      const std::string text{trim(part)};
      if (is_code && text.empty()) {
        out += code_span(std::string{part});
      } else if (text.empty() || (!is_code && is_one_of(text.substr(0, 2), "## $$ ![")) ||
                 text.starts_with("| ")) {
        out += part;
      } else {
        const std::size_t start = part.find(text);
        out.append(part.substr(0, start))
            .append(is_code ? code_span(text) : join({mark, text, mark}, ""))
            .append(part.substr(start + text.size()));
      }
      if (!paragraphs.done() || converted.ends_with("\n\n")) out += "\n\n";
    }
    return out;
  }

  std::string figure(bool is_illustration, LatexScanner& in) {
    in.skip("*");
    in.skip_spaces();
    in.optional_argument();
    if (is_illustration) in.argument();
    const std::string link = figure_link(trim(replace_all(convert(in.argument(), Mode::code), "\"", "")));
    return is_illustration
               ? "\n\n" + link + " " + std::string{trim(convert(in.argument(), Mode::text))} + "\n\n"
               : link;
  }

  // As in \char`\_, \char95 or \symbol{95}.
  static std::string character(LatexScanner& in) {
    LatexScanner braced{in.at("{") ? in.argument() : ""};
    LatexScanner& code = braced.done() ? in : braced;
    if (code.skip("`")) {
      code.skip("\\");
      return std::string{code.take(1)};
    }
    const auto number = parse_decimal(code.digits()).value_or(0);
    in.skip(" ");
    return number >= ' ' && number <= '~' ? std::string(1, static_cast<char>(number)) : "\\char";
  }

  // The word with each #N replaced by the Nth argument, which is converted if a mode is given.
  std::string filled(const LatexWord& word, LatexScanner& in, std::optional<Mode> mode) {
    std::vector<std::string_view> arguments(word.arguments);
    for (auto& argument : arguments) {
      const bool is_optional = word.usual_first && &argument == arguments.data();
      argument = !is_optional ? in.argument() : in.at("[") ? in.optional_argument() : *word.usual_first;
    }
    std::string out;
    for (LatexScanner pattern{word.markdown}; !pattern.done();) {
      out += pattern.verbatim_up_to("#");
      const std::string_view digit = pattern.take(1);
      if (digit.empty()) break;
      const auto index = static_cast<std::size_t>(digit[0] - '1');
      if (index >= arguments.size()) {
        out.append("#").append(digit);
        continue;
      }
      spend(arguments[index].size());
      out += mode ? std::string{trim(convert(arguments[index], *mode))} : std::string{arguments[index]};
    }
    return out;
  }

  void define(LatexScanner& in, bool plain_tex) {
    in.skip("*");
    const std::string_view name = trim(in.argument());
    LatexWord macro;
    if (plain_tex) {
      macro = {static_cast<int>(std::ranges::count(in.verbatim_up_to("{"), '#')), std::string{in.up_to("}")}};
    } else {
      const std::string_view count = in.optional_argument();
      const auto usual_first = in.at("[") ? std::optional<std::string>{in.optional_argument()} : std::nullopt;
      macro = {count.empty() ? 0 : count[0] - '0', std::string{in.argument()}, usual_first};
    }
    if (name.size() > 1 && macro.arguments >= 0 && macro.arguments <= 9)
      macros_[std::string{name.substr(1)}] = macro;
  }

  std::string command(LatexScanner& in, Mode mode) {
    const std::string name = in.command_name();
    if (macros_.contains(name)) return convert(filled(macros_.at(name), in, std::nullopt), mode);
    if (name == "constant") return "{{" + std::string{in.argument()} + "}}";
    if (mode == Mode::math) return name == "ensuremath" ? convert(in.argument(), mode) : "\\" + name;
    if (name == "begin") return environment(std::string{in.argument()}, in, mode);
    if (name == "(") return formula(in.up_to("\\)"), false);
    if (name == "[") return formula(in.up_to("\\]"), true);
    if (name == "ensuremath") return formula(in.argument(), false);
    if (const auto style = latex_styles().find(name); style != latex_styles().end())
      return styled(style->second.mark, styled_source(style->second, in), mode);
    if (is_one_of(name, "includegraphics includesvg illustration")) return figure(name == "illustration", in);
    if (is_one_of(name, "char symbol")) return character(in);
    if (name == "url") return in.skip("{") ? std::string{in.verbatim_up_to("}")} : "";
    if (name == "href" && in.skip("{")) {
      in.verbatim_up_to("}");
      return convert(in.argument(), mode);
    }
    if (is_one_of(name, "verb lstinline")) {
      in.skip("*");
      const std::string_view mark = in.take(1);
      const std::string code{in.verbatim_up_to(mark == "{" ? "}" : mark)};
      return mode == Mode::code ? code : code_span(code);
    }
    if (is_one_of(name, "input include verbatiminput lstinputlisting")) {
      in.optional_argument();
      const std::string file{in.argument()};
      const auto text = included_ ? included_(file) : std::nullopt;
      if (!text) return "(" + left_out_.emplace_back(file) + " is missing)";
      if (included_names_.insert(file).second) allow_for(*text);
      spend(text->size() + 4096);
      return name.starts_with("in") ? convert(*text, mode) : fenced(*text);
    }
    if (name == "problemname") {
      title_ = trim(convert(in.argument(), mode));
    } else if (is_one_of(name, "newcommand renewcommand providecommand def")) {
      define(in, name == "def");
    } else if (is_one_of(name, "iffalse iftrue ifplastex")) {
      // Kattis shows statements through plasTeX.
      LatexScanner branches{in.up_to("\\fi")};
      const std::string_view first = branches.up_to("\\else");
      return convert(name == "iffalse" ? branches.take(std::string::npos) : first, mode);
    } else {
      return word(name, in, mode);
    }
    return "";
  }

  std::string word(const std::string& name, LatexScanner& in, Mode mode) {
    if (name == "$" && mode == Mode::text) return "\\$";
    if (is_one_of(name, "% & # _ { } $")) return name;
    if (is_one_of(name, "^ ~") && in.skip("{}")) return name;
    const auto known = latex_words().find(name);
    if (known == latex_words().end()) {
      std::string kept = "\\" + name;
      while (in.at("{")) kept += "{" + convert(in.argument(), mode) + "}";
      return kept;
    }
    if (known->second.arguments > 0 || name == "\\") {
      in.skip("*");
      in.optional_argument();
    }
    if (name == "\\") {
      in.skip_spaces();
      in.skip("\n");
    } else if (known->second.arguments == 0 && known->second.markdown.empty() && name.size() > 1) {
      in.skip_spaces();
    }
    return filled(known->second, in, mode);
  }

  std::string environment(const std::string& name, LatexScanner& in, Mode mode) {
    const std::string end = "\\end{" + name + "}";
    const std::string kind = replace_all(name, "*", "");
    if (is_one_of(kind, "verbatim Verbatim lstlisting minted alltt comment")) {
      if (kind == "minted") in.argument();
      in.optional_argument();
      in.skip("\n");
      const std::string_view text = in.verbatim_up_to(end);
      return kind == "comment" ? "" : fenced(text.substr(0, text.find_last_not_of(" \t") + 1));
    }
    const std::string start = "\\begin{" + name + "}";
    LatexScanner body{in.up_to(end, start)};
    const auto rest = [&] { return body.take(std::string::npos); };
    if (is_one_of(kind, "equation displaymath math")) return formula(rest(), kind != "math");
    if (is_one_of(kind, "align alignat eqnarray gather multline"))
      return formula(start + std::string{rest()} + end, true);
    // A model can read a drawing's source.
    if (is_one_of(kind, "tikzpicture picture")) return fenced(start + std::string{rest()} + end, "latex");
    if (is_one_of(kind, "example examplewide")) return "";
    body.optional_argument();
    if (is_one_of(kind, "itemize enumerate description compactitem shortitems shortnums"))
      return list(body, kind == "enumerate" || kind == "shortnums");
    if (is_one_of(kind, "minipage subfigure multicols wrapfigure wraptable tabularx")) body.argument();
    if (is_one_of(kind, "wrapfigure wraptable")) body.argument();
    if (is_one_of(kind, "tabular tabularx longtable")) return table(body);
    if (is_one_of(kind, "Input Output Interaction"))
      return "\n\n## " + kind + "\n\n" + convert(rest(), mode) + "\n\n";
    if (kind == "problem") {
      title_ = trim(convert(body.argument(), mode));
      while (body.at("{")) body.argument();
    }
    return "\n\n" + std::string{trim(convert(rest(), mode))} + "\n\n";
  }

  // The parts between `separator`s, other than those of an inner environment.
  static Words parts_between(std::string_view source, std::string_view separator) {
    Words parts;
    std::ptrdiff_t open = 0;
    for (LatexScanner in{source}; !in.done();) {
      const std::string part{in.up_to(separator)};
      (open > 0 ? parts.back().append(separator) : parts.emplace_back()) += part;
      for (auto at = part.find('\\'); at != std::string::npos; at = part.find('\\', at + 1))
        open += part.compare(at, 7, "\\begin{") == 0 ? 1 : part.compare(at, 5, "\\end{") == 0 ? -1 : 0;
    }
    return parts;
  }

  std::string list(LatexScanner& body, bool numbered) {
    const Words items = parts_between(body.take(std::string::npos), "\\item");
    std::string out = "\n\n";
    for (std::size_t index = 1, number = 1; index < items.size(); ++index) {
      LatexScanner item{trim(items[index])};
      const std::string label = convert(item.optional_argument(), Mode::text);
      const std::string bullet = numbered ? std::to_string(number++) + ". " : "- ";
      const std::string text = tidied(label + convert(item.take(std::string::npos), Mode::text));
      out += bullet + replace_all(text, "\n", "\n" + std::string(bullet.size(), ' ')) + "\n";
    }
    return out + "\n";
  }

  std::string table(LatexScanner& body) {
    body.argument();
    std::vector<Words> rows;
    for (const std::string& line : parts_between(body.take(std::string::npos), "\\\\")) {
      const std::size_t gap = line.starts_with('[') ? line.find(']') + 1 : 0;  // as in \\[2mm]
      Words cells = parts_between(line.substr(gap), "&");
      for (std::string& cell : cells) cell = trim(convert(cell, Mode::text));
      if (!join(cells, "").empty()) rows.push_back(std::move(cells));
    }
    return markdown_table(rows);
  }

  const IncludedText& included_;
  std::map<std::string, LatexWord> macros_;
  std::string title_;
  Words left_out_;
  std::set<std::string> open_styles_;
  int depth_{};
  std::set<std::string> included_names_;
  std::size_t allowed_{1U << 20U};
  std::size_t spent_{};
};

}  // namespace

StatementText latex_to_markdown(std::string_view latex, const IncludedText& included) {
  return LatexReader{included}.read(latex);
}

}  // namespace judged::packages
