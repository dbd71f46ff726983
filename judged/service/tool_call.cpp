#include "judged/service/tool_call.hpp"

#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/time.hpp"

namespace judged {

std::string log_line(const RunIdentity& run, const std::string& tool, Micros started, const Json& fields) {
  const Micros now = time_now();
  Json line{{"format", 1},
            {"ts", iso_time(now)},
            {"run_id", run.run_id},
            {"model_name", run.model_name},
            {"mode", run.mode},
            {"tool", tool},
            {"args_digest", ""},
            {"elapsed_seconds", static_cast<double>((now - started) / std::chrono::milliseconds{1}) / 1000}};
  for (const char* key : {"problem_id", "verdict", "score", "submit_count", "test_summary"})
    line[key] = nullptr;
  line.update(fields);
  return to_text(line);
}

std::string digest_of_code(const std::string& lang, const Source& source) {
  return fmt::format("lang={} code_md5={} code_bytes={}", head(lang, 40), md5_of(source), source.size());
}

std::string md5_of(const Source& source) {
  if (source.files.empty()) return md5(source.code);
  std::set<std::string> parts{md5(source.code)};
  for (const File& file : source.files) parts.insert(md5(file.path) + md5(file.bytes));
  return md5(join({parts.begin(), parts.end()}));
}

bool is_given(Fields& arguments, const std::string& key) {
  if (arguments.value(key).is_boolean()) return true;
  const auto text = arguments.text(key);
  return text && !text->empty() && *text != "null";
}

void ToolCall::write_log(const Json& fields) const {
  Json all = logged;
  all.update(fields);
  log->append(run.run_id, log_line(run, tool, started, all));
}

void ToolCall::answer(const Json& reply, const Json& fields) const {
  write_log(fields);
  responder->reply(reply);
}

void ToolCall::refuse(const protocol::Refusal& refusal) const {
  write_log({{"refused", true}, {"error", head(refusal.what(), 500)}});
  responder->refuse(refusal);
}

void ToolCall::show_progress(std::size_t done, std::size_t total) const {
  responder->progress(done, total, fmt::format("{} of {} tests run", done, total));
}

}  // namespace judged
