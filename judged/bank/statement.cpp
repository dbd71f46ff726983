#include "judged/bank/statement.hpp"

#include <fmt/core.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "judged/graders/test_data.hpp"

namespace judged {
namespace {

constexpr const char* chinese_header = R"(【评测约定】

- {io}
- 可用语言：{languages}
- 编译选项（固定）：{compile_options}
- 每个测试点：CPU 时间 {cpu_limit} 秒，墙钟时间 {wall_limit} 秒，内存 {memory_mb} MB。
- 样例在本文件旁的 sample/ 目录中：.in 为输入，.ans 为答案。

---)";

constexpr const char* english_header = R"(**Judging conventions**

- {io}
- Languages: {languages}
- Compile options (fixed): {compile_options}
- Limits for each test: {cpu_limit} s of CPU time, {wall_limit} s of wall time, {memory_mb} MB of memory.
- The samples are in sample/ beside this file: .in is the input and .ans the answer.

---)";

std::string file_convention(const Problem& problem, bool chinese) {
  const auto place = [&](const std::string& file, const char* chinese_stream, const char* stream) {
    if (file.empty()) return std::string{chinese ? chinese_stream : stream};
    return (chinese ? "当前目录下的文件 " : "the file ") + file +
           (chinese ? " " : " in the working directory");
  };
  const std::string input = place(problem.input_file, "标准输入", "standard input");
  const std::string output = place(problem.output_file, "标准输出", "standard output");
  return chinese ? "程序从" + input + "读入，向" + output + "写出。"
                 : "Read " + input + " and write " + output + ".";
}

std::string evaluator_convention(const Evaluator& evaluator, bool chinese) {
  const double seconds = to_seconds(evaluator.call_timeout);
  const std::string starter = evaluator.template_file.filename();
  if (chinese) {
    return fmt::format(
               "在文件顶层定义题面要求的函数，评测程序会调用它们，每次调用默认限时 {} 秒。返回值只能由 "
               "None、bool、"
               "int、float、str、bytes、list 和 dict 构成，不能是元组；打印的内容会被丢弃。run_test "
               "只把文件当作普通脚本运行。",
               seconds) +
           (starter.empty() ? "" : "请复制 " + starter + " 再作答。");
  }
  return fmt::format(
             "Define the functions that the statement asks for at the top level; the judge calls them, "
             "by default with {} s for a call. Return only None, bool, int, float, str, bytes, list and "
             "dict, never a tuple. Prints are discarded. run_test only runs the file as a script.",
             seconds) +
         (starter.empty() ? "" : " Start from a copy of " + starter + ".");
}

// It leads up to the convention for input and output.
std::string grader_convention(const Problem& problem, bool chinese) {
  if (problem.graders.empty()) return "";
  std::string text = chinese ? "你的代码会与题目的评测程序（grader）一起编译，请按题面实现接口。公开文件（如"
                               "有）在 grader/ 目录中；run_test 只使用这些文件，提交时可能换用隐藏的版本。"
                             : "Your code is built with the problem's grader, so implement the interface "
                               "that the statement gives. Any public "
                               "files are in grader/. run_test builds with those alone, and a submission may "
                               "get hidden ones instead.";
  for (const auto& [language, grader] : problem.graders) {
    if (grader.solution.empty() || std::ranges::count(problem.languages, language) == 0) continue;
    text += chinese ? fmt::format("使用 {} 时，你的代码保存为 {}。", language, grader.solution)
                    : fmt::format(" In {}, your code is saved as {}.", language, grader.solution);
  }
  return text + (chinese ? "以下约定适用于连同 grader 在内的整个程序："
                         : " The following is for the whole program, with the grader. ");
}

std::string io_convention(const Problem& problem, bool chinese) {
  if (problem.evaluator) return evaluator_convention(*problem.evaluator, chinese);
  switch (problem.io_mode) {
    case IoMode::file:
      return file_convention(problem, chinese);
    case IoMode::interactive:
      return chinese
                 ? "这是交互题：通过标准输入和标准输出与评测程序对话，每次输出后须刷新缓冲区。样例的 .in "
                   "是评测程序的输入，不是你的程序的输入。"
                 : "This problem is interactive: talk to the judge's program over standard input and output, "
                   "and flush after each message. A sample's .in is that program's input, not yours.";
    case IoMode::function:
      return chinese ? "只需定义题面要求的函数或类，评测程序会调用它们。不要读写标准输入输出。"
                     : "Define the functions or classes that the statement asks for; the judge calls them. "
                       "Do not use standard input or output.";
    default:
      return chinese ? "程序从标准输入读入，向标准输出写出。题面中关于输入输出文件的说明一律忽略，不要使用 "
                       "freopen 或读写文件。"
                     : "Read standard input and write standard output. Ignore anything the statement says "
                       "about input or output files.";
  }
}

}  // namespace

std::string statement_file_name(const Config& config) {
  return config.locale == "zh" ? "题面.md" : "statement.md";
}

std::string full_statement(const Problem& problem, const Languages& languages, const Config& config,
                           SamplesAre samples) {
  std::vector<std::string> names;
  std::vector<std::string> options;
  for (const std::string& id : problem.languages) {
    const Language& language = languages.at(id);
    names.push_back(fmt::format("{} ({}, {})", id, language.display, language.version()));
    if (const double factor = problem.time_factor_of(language); factor != 1)
      names.back() += fmt::format(", {} × {}", config.locale == "zh" ? "时限" : "time limits", factor);
    if (const double factor = problem.memory_factor_of(language); factor != 1)
      names.back() += fmt::format(", {} × {}", config.locale == "zh" ? "内存" : "memory", factor);
    if (const auto& words = language.options_for(problem.options_of(language)); !words.empty())
      options.push_back((language.takes_problem_options ? "" : id + ": ") + join(words, " "));
  }
  std::string text =
      config.statement_header.value_or(config.locale == "zh" ? chinese_header : english_header);
  if (samples == SamplesAre::in_the_text) {
    text = replace_all(std::move(text), "在本文件旁的 sample/ 目录中", "附在题面之后");
    text = replace_all(std::move(text), "are in sample/ beside this file", "follow the statement");
  }
  // A custom header was probably written for the standard streams.
  if ((problem.io_mode != IoMode::stdio || !problem.graders.empty()) &&
      text.find("{io}") == std::string::npos)
    text += "\n\n**{io}**";
  for (const auto& [placeholder, value] : std::initializer_list<std::pair<const char*, std::string>>{
           {"{io}", grader_convention(problem, config.locale == "zh") +
                        io_convention(problem, config.locale == "zh")},
           {"{languages}", join(names, "; ")},
           {"{compile_options}", options.empty() ? "-" : join(options, "; ")},
           {"{cpu_limit}", fmt::format("{}", to_seconds(problem.rules.limits.cpu))},
           {"{wall_limit}", fmt::format("{}", to_seconds(problem.rules.limits.wall))},
           {"{memory_mb}", fmt::format("{}", to_mebibytes(problem.rules.limits.memory))}}) {
    text = replace_all(std::move(text), placeholder, value);
  }
  const Fd file = open_file(problem.statement_file);
  return text + (text.empty() ? "" : "\n\n") + to_bytes(normalised(reader_of(file.get()), false));
}

}  // namespace judged
