#include "gateway/neuro_oj/task.hpp"

#include "base/digest.hpp"
#include "base/fields.hpp"
#include "base/json_size.hpp"
#include "base/json_syntax.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "gateway/neuro_oj/download.hpp"
#include "gateway/outgoing/llm.hpp"
#include "model/codec.hpp"
#include "packages/extract.hpp"
#include "packages/formats/neuro_oj.hpp"
#include "packages/staging.hpp"
#include "packages/upload.hpp"
#include "protocol/limits.hpp"

namespace judged::gateway {
namespace {

constexpr std::uint64_t max_unpacked_package_bytes = 512U << 20U;

packages::Package unpacked_package(const std::string& zip, const std::filesystem::path& scratch) {
  const std::filesystem::path folder = std::filesystem::canonical(scratch) / "package";
  std::filesystem::create_directory(folder);
  write_file(scratch / "package.zip", zip);
  try {
    packages::Allowance allowance{max_unpacked_package_bytes};
    packages::extract_archive(scratch / "package.zip", "The package", folder, allowance);
  } catch (const protocol::Refusal& refusal) {
    if (refusal.code() != "too_large") throw;
    packages::bad_package("The package unpacks to more than 512 MiB. Remove some files.");
  }
  return {folder, "package", folder};
}

void grant_llm(const Fields& task, Json& evaluator) {
  const Fields llm = task.section("llm");
  evaluator["llm"] = Json::object();
  if (!llm.value("allowed_models").empty()) evaluator["llm"]["models"] = llm.value("allowed_models");
  Json& variables = evaluator["environment"];
  variables["NOJ_SUBMISSION_ID"] = task.value("submission_id");
  variables["NOJ_REJUDGE_SEQ"] = task.has("rejudge_seq") ? to_text(task.value("rejudge_seq")) : "0";
  if (llm.has("provider_id")) variables["NOJ_LLM_PROVIDER_ID"] = llm.value("provider_id");
}

std::string noj_output(const EvaluatorReport::Secret& evaluator, const std::string& judge_says) {
  std::string errors = evaluator.error;
  if (!judge_says.empty()) errors += (errors.empty() || errors.ends_with('\n') ? "" : "\n") + judge_says;
  return evaluator.output + (errors.empty() ? "" : "\n--- STDERR ---\n" + errors);
}

}  // namespace

NojTask NojTask::parse(std::string_view message) {
  Json fields = parse_json(message, max_request_values);
  if (!fields.contains("submission_id") || !fields["submission_id"].is_string())
    throw BadJson{"it has no submission_id"};
  return NojTask{std::move(fields)};
}

Result NojTask::ask_daemon(const std::string& socket, const std::stop_token& stop) const {
  const Fields task{fields_, Fields::Typing::strict};
  task.required_choice("language", {"python3", "python"});
  const std::string code{task.required_view("code", protocol::max_source_bytes)};
  task.required_section("runtime_config");
  if (!task.value("download_url").is_string()) task.reject("download_url", "the evaluator's package");
  const packages::Staging scratch{std::filesystem::temp_directory_path() / ""};
  const packages::Package package =
      unpacked_package(download_package(task.required_view("download_url", SIZE_MAX), stop), scratch.path());
  packages::Draft draft = packages::read_neuro_task(package, task.value("runtime_config"));
  if (task.has("llm")) grant_llm(task, draft.entry["evaluator"]);
  std::optional<CallRelay> sites_gateway;
  if (task.has("llm") && task.section("llm").has("gateway_url")) {
    const Fields llm = task.section("llm");
    // The reader's own message would quote it, and a submitter sees that.
    if (const Json& token = llm.value("eval_token"); !token.is_string() || string_bytes_in(token) > 8192)
      throw BadValue{"llm.eval_token must be a string of at most 8192 bytes"};
    const std::string channel = draft.entry["evaluator"]["llm"]["channel"] = random_token();
    sites_gateway.emplace(socket, channel,
                          llm_carrier(http::Url::parse(std::string{llm.required_view("gateway_url", 2048)}),
                                      llm.required_text("eval_token")));
  }

  protocol::Client daemon{socket};
  const std::stop_callback hang_up{stop, [&] { daemon.interrupt(); }};
  packages::upload(daemon, draft);
  return decode_result(protocol::judge_uploaded(daemon, draft.entry, code, {{"lang", "python3"}}));
}

std::string NojTask::judge(const std::string& socket, const std::stop_token& stop) const try {
  const Result judged = ask_daemon(socket, stop);
  if (judged.failure) return error_result(judged.failure->message);
  if (!judged.evaluator || !judged.evaluator->secret) return error_result(judged.compile_output);
  const EvaluatorReport::Secret& evaluator = *judged.evaluator->secret;
  const TestResult& test = judged.tests.at(0);
  return result_message({{"status", end_state_of(judged.verdict)},
                         {"score", evaluator.hundredths},
                         {"output", noj_output(evaluator, test.message)},
                         {"time_ms", std::chrono::round<std::chrono::milliseconds>(test.cpu).count()},
                         {"memory_kb", to_kibibytes(test.memory)}},
                        evaluator.details);
} catch (const protocol::Unreachable&) {
  throw;
} catch (const std::exception& fault) {
  const auto* refusal = dynamic_cast<const protocol::Refusal*>(&fault);
  if (stop.stop_requested() || (refusal != nullptr && refusal->code() == "busy"))
    throw protocol::Unreachable{EAGAIN, fault.what()};
  log::warn("submission " + to_text(fields_.at("submission_id")) + " cannot be judged: " + fault.what());
  return error_result(fault.what());
}

std::string NojTask::error_result(const std::string& reason) const {
  return result_message({{"status", "error"}, {"score", 0}, {"output", reason}}, "{}");
}

std::string NojTask::result_message(Json result, const std::string& details) const {
  result["submission_id"] = fields_.at("submission_id");
  if (fields_.contains("rejudge_seq")) result["rejudge_seq"] = fields_.at("rejudge_seq");
  // The evaluator's own text keeps key order and long integers. Python may also write NaN, which is not JSON.
  std::string text = to_text(result);
  return text.insert(text.size() - 1, ",\"details\":" + (is_json(details) ? details : "{}"));
}

}  // namespace judged::gateway
