#include "packages/statement.hpp"

#include "tests/unit/catch.hpp"

using namespace judged::packages;

TEST_CASE("LaTeX becomes Markdown") {
  const auto [latex, markdown] = GENERATE(table<std::string, std::string>({
      {R"(\(a_1 \le 10^{9}\), 5\% % why)", R"($a_1 \le 10^{9}$, 5%)"},
      {R"(\[x--y\])", "$$x--y$$"},
      {R"(``\texttt{a\_b--}'' {\bf now}~\emph{$n$})", "\"`a_b--`\" **now** *$n$*"},
      {R"(\newcommand{\most}[1]{10^#1}$n < \most{5}$)", "$n < 10^5$"},
      {R"(\begin{enumerate}\item a \begin{itemize}\item b\end{itemize}\item c\end{enumerate})",
       "1. a\n\n   - b\n2. c"},
      {R"(\begin{tabular}{|l|l|}\hline A & $|x|$ \\ \hline 1 & a\&b \\ \hline\end{tabular})",
       "| A | $\\|x\\|$ |\n|---|---|\n| 1 | a&b |"},
      {"\\begin{verbatim}\n a % b \n\n\n#\n\\end{verbatim}", "```\n a % b \n\n\n#\n```"},
      {R"(\illustration{0.3}{a.jpg}{Photo}\unknown{kept})", "![](a.jpg) Photo\n\n\\unknown{kept}"},
      {R"(\textbf{a \textbf{b} \emph{c }}d {\bf\it e})", "**a b *c*** d ***e***"},
      {R"(\texttt{a \texttt{b} {\bf c}} {\tt `x`} \t{\char`\_})", "`a b c` `` `x` `` `_`"},
      {R"({\raggedleft a \it b} c \bf{d} e)", "a *b* c **d** e"},
      {"{\\em a\n\nb}", "*a*\n\n*b*"},
      {R"({\href{http://x/a%20b}{c} \verb|%{|} d)", "c `%{` d"},
      {R"(\iffalse a \figure b\else c\fi)", "c"},
      {R"(\newcommand{\p}[2][x]{#1+#2}$\p{y}\p[z]{y}$)", "$x+yz+y$"},
      {R"(\problemname{\problemyamlname}\begin{Input}\# is a wall\end{Input})", "## Input\n\n\\# is a wall"},
      {R"(\textbf{never closed $x)", "**never closed $x$**"},
  }));
  CHECK(latex_to_markdown(latex).markdown == markdown);
}

TEST_CASE("A macro that calls itself is refused") {
  CHECK_THROWS(latex_to_markdown(R"(\def\again{\again\again}\again)"));
}

TEST_CASE("A statement may grow only in proportion to its sources") {
  std::string doubling = R"(\newcommand{\twice}[1]{#1#1})";
  for (int step = 0; step < 16; ++step) doubling += R"(\twice{)";
  CHECK_THROWS(latex_to_markdown(doubling + "sixteen letters." + std::string(16, '}')));
  const auto long_file = [](const std::string&) { return std::string(600'000, 'a'); };
  CHECK(latex_to_markdown(R"(\input{long})", long_file).markdown.size() == 600'000);
}

TEST_CASE("HTML becomes Markdown") {
  CHECK(html_to_markdown(
            "<head><title>x</title></head><H2>In</H2><p>$$$a < b$$$ &amp;\n  c<pre>\n1  2<br>3</pre>") ==
        "## In\n\n$a < b$ & c\n\n```\n1  2\n3\n```");
}

TEST_CASE("A block in HTML keeps its language, which marks Hydro's samples") {
  CHECK(html_to_markdown(R"(<pre><code class="language-input1">31</code></pre>)") == "```input1\n31\n```");
}

TEST_CASE("HTML is read as a browser reads it") {
  CHECK(html_to_markdown("<table><tr><th>n<th>&sum;<tr><td>1&nbsp;000<td><b>a|b</table>") ==
        "| n | ∑ |\n|---|---|\n| 1 000 | **a\\|b** |");
  CHECK(html_to_markdown(R"(<div class="section-title">In</div><img alt="a > b"><script>x</script>)") ==
        "## In\n\n(figure)");
  CHECK(html_to_markdown("<svg><text>1</text></svg> <MATH><mi>x</mi></MATH>") == "(figure)1 x");
}

TEST_CASE("No tag hides the text and the samples after it") {
  const std::string tag =
      GENERATE("#include <map>", "<math.h>", "<svg width='0'/>", "<svg>", "<svg><title/><path/></svg>",
               "<head><title/></head>", "<title>", "<script src='a>b'/>", "<script>", "<STYLE>", "<template>",
               "<iframe src='x'/>", "<textarea>", "<select>", "<frameset>", "<plaintext>", "<xmp>",
               "<noembed>", "<noframes>", "<!--", "<a href='x>");
  CAPTURE(tag);
  CHECK_THAT(html_to_markdown(tag + "<p>Add.</p><pre><code class=language-input1>1 2</code></pre>"),
             Catch::Matchers::EndsWith("Add.\n\n```input1\n1 2\n```"));
}

TEST_CASE("A figure's many shapes do not count as nested") {
  CHECK(html_to_markdown("<svg>" + judged::join(judged::Words(2000, "<path/>"), "") + "</svg>") ==
        "(figure)");
}

TEST_CASE("A sample in HTML loses its first line break and nothing else") {
  CHECK(html_to_markdown("<pre><code>\n1 2\n</code></pre>") == "```\n1 2\n```");
  CHECK(html_to_markdown("<pre><code>\n\n1</code></pre>") == "```\n\n1\n```");
  CHECK(html_to_markdown("<pre>\n\n1</pre>") == "```\n\n1\n```");
  CHECK(html_to_markdown("<pre>a\u00A0b\u2009c&nbsp;d</pre>") == "```\na\u00A0b\u2009c d\n```");
}

TEST_CASE("HTML that gumbo would abort at is read") {
  CHECK(html_to_markdown("<table><svg><select><title><select><td>").starts_with("(figure)"));
  CHECK(html_to_markdown("<table><math><td><mi>x<select></table>") == "| x |\n|---|");
}

TEST_CASE("HTML that is too deep or multiplies is refused") {
  const auto repeated = [](const std::string& tag, std::size_t count) {
    return judged::join(judged::Words(count, tag), "");
  };
  CHECK(html_to_markdown(repeated("<span>", 990) + "x") == "x");
  CHECK_THROWS_WITH(html_to_markdown(repeated("<span>", 1010)),
                    Catch::Matchers::StartsWith("Its statement's HTML"));
  // Each paragraph gets a copy of the unclosed tag.
  const std::string copies = "<p><b title='" + std::string(100'000, 'x') + "'>" + repeated("<p>x", 5000);
  CHECK_THROWS_WITH(html_to_markdown(copies), Catch::Matchers::StartsWith("Its statement's HTML"));
}

TEST_CASE("A fence is longer than any in its text") { CHECK(fenced("```\n") == "\n\n````\n```\n````\n\n"); }
