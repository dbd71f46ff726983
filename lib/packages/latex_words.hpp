#pragma once

#include <map>
#include <optional>

#include "base/text.hpp"

namespace judged::packages {

// What a command becomes. In `markdown`, #1 to #9 stand for its arguments.
struct LatexWord {
  int arguments{};
  std::string markdown;
  std::optional<std::string> usual_first;  // if its first argument is optional
};

inline const std::map<std::string, std::string> latex_signs{{"textbackslash", "\\"},
                                                            {"textasciitilde", "~"},
                                                            {"textasciicircum", "^"},
                                                            {"textunderscore", "_"},
                                                            {"textless", "<"},
                                                            {"textgreater", ">"},
                                                            {"textbar", "|"},
                                                            {"textquotesingle", "'"},
                                                            {"textquotedbl", "\""},
                                                            {"textdegree", "°"},
                                                            {"textendash", "–"},
                                                            {"textemdash", "—"},
                                                            {"texttrademark", "™"},
                                                            {"textregistered", "®"},
                                                            {"textcopyright", "©"},
                                                            {"copyright", "©"},
                                                            {"S", "§"},
                                                            {"textbullet", "•"},
                                                            {"texteuro", "€"},
                                                            {"textdollar", "\\$"},
                                                            {"textbraceleft", "{"},
                                                            {"textbraceright", "}"},
                                                            {"textquoteleft", "‘"},
                                                            {"textquoteright", "’"},
                                                            {"textquotedblleft", "“"},
                                                            {"textquotedblright", "”"},
                                                            {"guillemotleft", "«"},
                                                            {"guillemotright", "»"},
                                                            {"textnumero", "№"},
                                                            {"textasciigrave", "`"},
                                                            {"textvisiblespace", "␣"},
                                                            {"euro", "€"},
                                                            {"pounds", "£"},
                                                            {"LaTeX", "LaTeX"},
                                                            {"TeX", "TeX"},
                                                            {"ss", "ß"},
                                                            {"o", "ø"},
                                                            {"O", "Ø"},
                                                            {"aa", "å"},
                                                            {"AA", "Å"},
                                                            {"ae", "æ"},
                                                            {"AE", "Æ"},
                                                            {"l", "ł"},
                                                            {"L", "Ł"},
                                                            {"i", "i"}};

// As combining characters.
inline const std::map<std::string, std::string> latex_accents{
    {"'", "\u0301"}, {"`", "\u0300"}, {"^", "\u0302"}, {"~", "\u0303"}, {"\"", "\u0308"},
    {"c", "\u0327"}, {"v", "\u030C"}, {"H", "\u030B"}, {"r", "\u030A"}, {"u", "\u0306"}};

struct LatexStyle {
  std::string mark;
  bool is_switch{};  // it takes no argument
};

inline const std::map<std::string, LatexStyle>& latex_styles() {
  static const std::map<std::string, LatexStyle> styles{
      {"textbf", {"**"}},  {"bf", {"**", true}},     {"bfseries", {"**", true}}, {"emph", {"*"}},
      {"textit", {"*"}},   {"textsl", {"*"}},        {"em", {"*", true}},        {"it", {"*", true}},
      {"sl", {"*", true}}, {"itshape", {"*", true}}, {"texttt", {"`"}},          {"t", {"`"}},
      {"tt", {"`", true}}, {"ttfamily", {"`", true}}};
  return styles;
}

// LaTeX's own, and those of the Kattis and Polygon styles.
inline const std::map<std::string, LatexWord>& latex_words() {
  static const auto words = [] {
    std::map<std::string, LatexWord> all;
    const auto add = [&](std::string_view names, int arguments, const char* markdown) {
      for (const std::string& name : split(names)) all[name] = {arguments, markdown};
    };
    add("section chapter", 1, "\n\n## #1\n\n");
    add("subsection subsubsection", 1, "\n\n### #1\n\n");
    add("paragraph", 1, "\n\n**#1** ");
    add("uline ul makebox framebox hbox textmd text textrm textsf textsc textnormal textup underline mbox "
        "fbox centerline ref eqref num numprint",
        1, "#1");
    add("textcolor colorbox scalebox raisebox parbox rotatebox", 2, "#2");
    add("multicolumn multirow resizebox", 3, "#3");
    add("textsuperscript", 1, "^{#1}");
    add("textsubscript", 1, "_{#1}");
    add("ensuremath", 1, "$#1$");
    add("sout", 1, "~~#1~~");
    add("enquote", 1, "\"#1\"");
    add("footnote", 1, " (#1)");
    add("SI qty", 2, "#1 #2");
    add("epigraph", 2, "\n\n#1 (#2)\n\n");
    add("caption", 1, "\n\n*#1*\n\n");
    add("captionof", 2, "\n\n*#2*\n\n");
    add("minipage label vspace hspace cline color usepackage documentclass phantom pagestyle thispagestyle "
        "usetikzlibrary rowcolor cellcolor graphicspath",
        1, "");
    add("setlength addtolength setcounter exmp exmpfile rule", 2, "");
    add("definecolor", 3, "");
    add("noindent indent centering raggedright hline toprule midrule bottomrule hfill vfill tiny scriptsize "
        "footnotesize small normalsize large Large LARGE huge Huge rm sf sc raggedleft "
        "normalfont rmfamily sffamily scshape upshape mdseries sloppy hrule endminipage problemyamlname "
        "protect relax xspace nobreak maketitle nextsample remainingsamples Example Examples - / ! "
        "@",
        0, "");
    add("par medskip bigskip smallskip newpage clearpage pagebreak", 0, "\n\n");
    add("\\ newline linebreak", 0, "\n");
    all[" "] = all["\n"] = {0, " "};
    add(", ; : quad qquad space", 0, " ");
    add("dots ldots textellipsis", 0, "…");
    add("InputFile", 0, "\n\n## Input\n\n");
    add("OutputFile", 0, "\n\n## Output\n\n");
    add("Interaction", 0, "\n\n## Interaction\n\n");
    add("Scoring", 0, "\n\n## Scoring\n\n");
    add("Note Notes Explanation Explanations", 0, "\n\n## Notes\n\n");
    for (const auto& [name, sign] : latex_signs) all[name] = {0, sign};
    for (const auto& [name, accent] : latex_accents) all[name] = {1, "#1" + accent};
    return all;
  }();
  return words;
}

}  // namespace judged::packages
