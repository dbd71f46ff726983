#include <CLI/CLI.hpp>

#include "base/log.hpp"
#include "gateway/settings.hpp"

namespace {

constexpr int usage_error = 2;

void describe_options(CLI::App& app, judged::gateway::Settings& settings) {
  const auto text = [&](const char* flag, const char* kind, auto& value, const char* meaning) {
    return app.add_option(flag, value, meaning)->type_name(kind);
  };
  const auto count = [&](const char* flag, auto& value, int least, int most, const char* meaning) {
    return text(flag, "N", value, meaning)->check(CLI::Range(least, most).description(""));
  };
  app.set_version_flag("--version", "judge-gateway " JUDGED_VERSION);
  text("--socket", "PATH", settings.socket, "judged's socket")
      ->envname("JUDGED_SOCKET")
      ->capture_default_str();
  text("--listen", "ADDRESS:PORT", settings.listen, "Where to serve, or none")->capture_default_str();
  app.add_flag("--or-any-port", settings.or_any_port, "Take a free port if that one cannot be had");
  count("--ready-fd", settings.ready_fd, 3, 1 << 20, "Write the URL to this descriptor once it serves");
  text("--state", "DIR", settings.state, "Holds the jobs (default: ~/.local/state/judge-gateway/PORT)");
  text("--token-file", "FILE", settings.token_file, "Callers' tokens, one a line; needed beyond loopback");
  auto* certificate = text("--tls-cert", "FILE", settings.tls_certificate, "Serve HTTPS with this PEM chain");
  certificate->needs(text("--tls-key", "FILE", settings.tls_key, "Its PEM key")->needs(certificate));
  text("--cors-origin", "ORIGIN", settings.cors_origins, "A web origin that may call, or *");
  count("--rate-limit", settings.rate_limit, 0, 100'000'000,
        "Requests a minute for each caller (default: no limit)");
  text("--allow-callback", "HOST[:PORT]", settings.allowed_callbacks, "A private host that jobs may name");
  text("--callback-token-file", "FILE", settings.callback_token_file, "The bearer token sent on callbacks");
  count("--jobs", settings.jobs, 1, 256,
        "oj jobs at once (default: 2 for each of judged's workers; a node's 1)");
  count("--matches", settings.matches, 1, 256, "Matches at once (default: 4 for each of judged's workers)");
  count("--match-seconds", settings.match_seconds, 1, 86'400, "The longest match")->capture_default_str();
  count("--max-run-seconds", settings.max_run_seconds, 1, 3600, "The longest run that a call may ask for")
      ->capture_default_str();
  count("--max-memory-mb", settings.max_memory_mb, 16, 1 << 20, "The most memory that it may ask for")
      ->capture_default_str();
  count("--max-output-mb", settings.max_output_mb, 1, 64, "Of each of its streams")->capture_default_str();
  text("--default", "API.FIELD=N", settings.defaults, "A limit for the calls that leave it out");
  count("--outage-seconds", settings.outage_seconds, 0, 86'400,
        "How long calls wait for a judged that is down")
      ->capture_default_str();
  count("--max-queue", settings.store.queued_jobs, 1, 10'000'000,
        "Unfinished jobs, and as many waiting calls")
      ->capture_default_str();
  count("--keep-results", settings.store.kept_results, 1, 10'000'000, "Finished jobs")->capture_default_str();
  count("--max-stored-mb", settings.store.stored_megabytes, 2, 1 << 30, "Of jobs, results and globaldata")
      ->capture_default_str();
  auto* users = text("--judge0-user-file", "FILE", settings.judge0_user_file,
                     "Tokens for X-Auth-User, which may list Judge0's submissions");
  app.add_flag("--judge0-delete", settings.judge0_delete, "Let them delete those too")->needs(users);
  text("--otlp-url", "URL", settings.otlp_url, "Export spans to this OTLP/HTTP collector");
  auto* llm = text("--llm-url", "URL", settings.llm_url, "The OpenAI-compatible server for llm.complete");
  text("--llm-key-file", "FILE", settings.llm_key_file, "Its key")->needs(llm);
  auto* redis = text("--redis", "URL", settings.redis, "Share the queue: redis[s]://[USER@]HOST[:PORT][/DB]");
  text("--redis-password-file", "FILE", settings.redis_password_file, "Its password")->needs(redis);
  count("--claim-seconds", settings.claim_seconds, 1, 3600, "Silence after which a node's jobs are claimed")
      ->capture_default_str()
      ->needs(redis);
  count("--drain-seconds", settings.drain_seconds, 0, 86'400, "How long jobs may go on after SIGTERM")
      ->capture_default_str();
  app.add_flag("--noj-queue", settings.noj_queue, "Judge Neuro OJ's tasks from --redis, and serve no HTTP")
      ->needs(redis);
  text("--noj-tasks", "LIST", settings.noj_lists.tasks, "Its task list")
      ->envname("JUDGE_QUEUE")
      ->capture_default_str();
  text("--noj-results", "LIST", settings.noj_lists.results, "Its result list")
      ->envname("RESULT_QUEUE")
      ->capture_default_str();
}

}  // namespace

int main(int argc, char** argv) {
  judged::log::use_plain_lines("judge-gateway");
  CLI::App app{"Serves judged over HTTP, and makes its outgoing calls.", "judge-gateway"};
  judged::gateway::Settings settings;
  describe_options(app, settings);
  try {
    app.parse(argc, argv);
    judged::gateway::serve(settings);
    return 0;
  } catch (const CLI::ParseError& fault) {
    return app.exit(fault) == 0 ? 0 : usage_error;
  } catch (const std::invalid_argument& fault) {
    judged::log::error(fault.what());
    return usage_error;
  } catch (const std::exception& fault) {
    judged::log::error(fault.what());
    return 1;
  }
}
