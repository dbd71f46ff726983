// What an evaluator and a solution write. The input's lines are read both as frames and as printed output.
#include "judged/graders/functions/frames.hpp"
#include "judged/graders/functions/lines.hpp"
#include "judged/graders/functions/redaction.hpp"
#include "judged/graders/functions/result.hpp"
#include "tests/fuzz/targets.hpp"

namespace judged::fuzz {
namespace {

void check_line_splitting(std::string_view input) {
  constexpr std::size_t cap = 40;
  const std::size_t step = 1 + input.size() % 61;
  const std::string text = std::string{input} + '\n';
  std::string_view unread = text;
  functions::LineSplitter splitter{cap};
  for (std::size_t at = 0; at < text.size(); at += step) {
    splitter.feed(std::string_view{text}.substr(at, step));
    while (const auto line = splitter.next()) {
      const std::string_view wanted = take_until(unread, "\n");
      expect(wanted.size() > cap ? line->too_long : !line->too_long && line->text == wanted,
             "lines do not depend on how they arrive");
    }
  }
  expect(unread.empty(), "no line is lost");
}

void check_relayed(std::string_view line) {
  const auto frame = functions::Frame::parse(line);
  if (!frame) return;
  const auto timeout = frame->timeout();
  expect(!timeout || timeout->count() > 0, "a time-out is positive");
  const std::string_view id = frame->id().empty() ? R"("1")" : frame->id();
  const std::string reply = frame->as_reply(id);
  const auto relayed = functions::Frame::parse(reply);
  expect(relayed && relayed->id() == id, "a value cannot change the id of its reply");
  if (relayed->type() == "result") expect(relayed->value() == frame->value(), "a value is passed as it is");
  if (!Json::accept(line)) return;
  expect(Json::accept(reply), "a well-formed frame gives a well-formed reply");
  expect(Json::parse(line).at("type") == frame->type(), "a JSON library reads the same type");
}

void check_redaction(std::string_view printed) {
  Json details = functions::redacted(printed);
  for (const Json& shown : details.value("cases", Json::array())) {
    for (const char* key : {"case_id", "input", "expected_output", "actual_output"})
      expect(shown.at("hidden") == false || !shown.contains(key), "a hidden case shows no text");
  }
  constexpr std::size_t room = 2000;
  functions::fit_details(details, room);
  expect(to_text(details).size() <= room, "details fit their room");
}

}  // namespace

void relay_frames(std::string_view input) {
  check_line_splitting(input);
  static const functions::Package package{{.file = sandbox::MemoryFile::sealed(""), .toolchain = nullptr},
                                          "SECRET"};
  functions::ResultFinder finder{package};
  while (!input.empty()) {
    const std::string_view line = take_until(input, "\n");
    check_relayed(line);
    if (line.starts_with('<')) {
      finder.hear_solution(line);
    } else {
      finder.hear_evaluator(line);
    }
  }
  if (const auto result = finder.result(true)) {
    expect(result->hundredths >= 0 && result->hundredths <= 10'000, "a score is within its range");
    check_redaction(result->details);
  }
}

}  // namespace judged::fuzz
