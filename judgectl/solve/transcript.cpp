#include "judgectl/solve/transcript.hpp"

#include <fmt/core.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "judgectl/cli/errors.hpp"
#include "judgectl/cli/page.hpp"

namespace judged::ctl {
namespace {

constexpr int transcript_format = 1;

// Code is easier to read outside its JSON string.
std::string readable_arguments(const chat::Call& call, const Json& as_sent) {
  if (!call.arguments) return field(as_sent.at("function"), "arguments");
  Words lines;
  for (const auto& [key, value] : call.arguments->items()) {
    const std::string text = field(*call.arguments, key);
    lines.push_back(join({key, text}, text.find('\n') == std::string::npos ? ": " : ":\n"));
  }
  return join(lines, "\n");
}

}  // namespace

Transcript::Transcript(const std::filesystem::path& folder, const std::string& run_id,
                       const std::string& problem_id)
    : path_{folder / "transcripts" / run_id / (problem_id + ".jsonl")} {
  if (!exists(path_)) return;
  const std::string text = read_file(path_);
  // A kill may have cut the last line short.
  whole_bytes_ = text.rfind('\n') + 1;
  std::string_view rest{text.data(), whole_bytes_};
  for (int number = 1; !rest.empty(); ++number) {
    try {
      apply(parse_json(take_line(rest)));
    } catch (const std::exception& fault) {
      throw Refusal{"bad_request",
                    fmt::format("{}, line {}, cannot be read: {}. Restore the file, or give another folder.",
                                path_.string(), number, fault.what())};
    }
  }
}

void Transcript::open_with(const std::string& instructions, const std::string& task) {
  append({{"format", transcript_format}, {"system", instructions}, {"user", task}});
}

void Transcript::add(const chat::Reply& reply) { append({{"choice", reply.choice}}); }

void Transcript::add(const Outcome& outcome) {
  Json line{{"answer", outcome.text}};
  if (outcome.is_refusal) line["refused"] = true;
  if (!outcome.submission_id.empty()) line["submission_id"] = outcome.submission_id;
  if (!outcome.ending.empty()) line["ending"] = outcome.ending;
  append(line);
}

void Transcript::end(const std::string& ending) { append({{"ending", ending}}); }

void Transcript::note_reported(const Json& report) { append({{"reported", report}}); }

void Transcript::append(const Json& line) {
  create_directories(path_.parent_path());
  const Fd file = open_file(path_, O_WRONLY | O_CREAT | O_APPEND, 0644);
  if (file_size(file.get()) > whole_bytes_) resize_file(path_, whole_bytes_);
  const std::string text = to_text(line) + '\n';
  write_all(file.get(), text);
  whole_bytes_ += text.size();
  apply(line);
}

void Transcript::apply(const Json& line) {
  if (line.value("format", transcript_format) != transcript_format)
    throw BadJson{"a newer judgectl wrote it"};
  for (const char* role : {"system", "user"}) {
    if (!line.contains(role)) continue;
    state_.messages.push_back(chat::said_by(role, line.at(role)));
    state_.passages.push_back({role, line.at(role)});
  }
  if (line.contains("choice")) apply_reply(chat::decode_choice(line.at("choice")));
  if (line.contains("answer"))
    apply_outcome({line.at("answer"), line.value("refused", false), field(line, "submission_id")});
  if (line.contains("ending")) state_.ending = line.at("ending");
  if (line.contains("reported")) state_.reported = line.at("reported");
}

void Transcript::apply_reply(chat::Reply reply) {
  ++state_.turns;
  state_.messages.push_back(reply.message);
  if (const auto thoughts = reply.message.contains("reasoning") ? field(reply.message, "reasoning")
                                                                : field(reply.message, "reasoning_content");
      !thoughts.empty())
    state_.passages.push_back({"model, thinking", thoughts});
  if (!reply.text.empty()) state_.passages.push_back({"model", reply.text});
  for (std::size_t index = 0; const chat::Call& call : reply.calls) {
    state_.passages.push_back(
        {"model calls " + call.tool,
         readable_arguments(call, reply.choice.at("message").at("tool_calls").at(index++))});
  }
  if (reply.usage) {
    const chat::Usage before = state_.usage.value_or(chat::Usage{});
    state_.usage = {before.prompt_tokens + reply.usage->prompt_tokens,
                    before.completion_tokens + reply.usage->completion_tokens};
  } else {
    ++state_.turns_without_usage;
  }
  state_.reply = std::move(reply);
  state_.calls_answered = 0;
}

void Transcript::apply_outcome(const Outcome& outcome) {
  const std::vector<chat::Call>& calls = state_.reply.value().calls;
  state_.messages.push_back(calls.empty() ? chat::said_by("user", outcome.text)
                                          : chat::answer_to(calls.at(state_.calls_answered++), outcome.text));
  state_.passages.push_back({outcome.is_refusal ? "judge refuses" : "judge", outcome.text});
  if (!outcome.submission_id.empty()) state_.submission_ids.insert(outcome.submission_id);
  state_.has_submitted_by_call |= !calls.empty() && !outcome.submission_id.empty();
  if (calls.empty() && outcome.is_refusal) ++state_.refused_programs;
  if (state_.calls_answered == calls.size()) state_.reply.reset();
}

}  // namespace judged::ctl
