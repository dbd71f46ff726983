#include <fmt/core.h>

#include "base/file.hpp"
#include "judgectl/commands/commands.hpp"
#include "judgectl/host/scope.hpp"
#include "judgectl/serve/own_folder.hpp"
#include "judgectl/serve/service.hpp"

namespace judged::ctl {
namespace {

// Its text is also a shell script, which sets what the clients read.
Printout announcement(const Json& known, const std::string& url) {
  Json data = known;
  const Json status = protocol::Client{known.at("socket")}.call({"status"}).body;
  data.update({{"url", url}, {"workers", status.at("workers")}, {"isolation", field(status, "isolation")}});
  Page page{false};
  page.line({fmt::format("# judged serves with {}, at the isolation level {}. Ctrl-C stops it.",
                         counted(data.at("workers"), "worker"), field(data, "isolation"))});
  if (data.at("state").is_null()) page.line({"# Its state is temporary; --state DIR keeps it."});
  if (data.at("token").is_null()) page.line({"# Callers need a token that you gave it."});
  for (const auto& [variable, key] :
       {std::pair{"JUDGED_URL", "url"}, {"JUDGED_TOKEN", "token"}, {"JUDGED_SOCKET", "socket"}}) {
    if (!data.at(key).is_null()) page.line({"export ", variable, "=", shell_words({field(data, key)})});
  }
  return {data, page.text()};
}

// The output ends here, so that a script can wait for its end to know that calls are answered.
void print_and_close(const Printout& printout, bool as_json) {
  write_all(STDOUT_FILENO, as_json ? json_text(printout.data) + "\n" : printout.text);
  ::dup2(open_file("/dev/null", O_WRONLY).get(), STDOUT_FILENO);
}

// Otherwise a pipe or a secret would get one of their numbers.
void fill_standard_streams() {
  for (Fd spare; (spare = Fd{::open("/dev/null", O_RDWR)}) && spare.get() <= STDERR_FILENO;) spare.release();
}

Printout serve(const Arguments& arguments) {
  fill_standard_streams();
  const auto advice = arguments.find("--isolation") == "landlock" ? std::nullopt : leave_login_session();
  const OwnFolder folder;
  ServePlan plan = plan_serving(arguments, folder.path());
  Children children;
  for (const std::string& warning : plan.warnings)
    std::fprintf(stderr, "judgectl: %s\n", printable(warning).c_str());
  const Json known{{"token", plan.new_token ? Json(*plan.new_token) : Json{}},
                   {"socket", plan.socket.string()},
                   {"state", plan.kept_state ? Json(plan.kept_state->string()) : Json{}}};
  bool has_served = false;
  try {
    run_service(children, std::move(plan), [&](const std::string& url) {
      print_and_close(announcement(known, url), arguments.has("--json"));
      has_served = true;
    });
  } catch (const Refusal& failure) {
    if (has_served || !advice || ::geteuid() != 0) throw;
    throw Refusal{failure.code(), failure.what() + (" " + *advice)};
  }
  return {Json::object(), ""};
}

}  // namespace

Command serve_command() {
  return {.name = "serve",
          .summary = "Run the daemon and the HTTP gateway in the foreground, and print their URL and a token",
          .parameters =
              {{"--isolation", "LEVEL", "full, user or landlock (default: full for root, else user)"},
               {"--listen", "ADDRESS:PORT", "Default: 127.0.0.1:3001, or a free port if that is taken"},
               {"--token-file", "FILE", "Callers' tokens, one a line (default: JUDGED_TOKEN, or a new one)"},
               {"--workers", "N", "Tests run at once (default: the cores that affinity and quota allow)"},
               {"--config", "FILE", "The daemon's config"},
               {"--bank", "DIR", "The folder with problems.json (default: no problems)"},
               {"--state", "DIR", "Keep the ledger, the caches and queued jobs here (default: temporary)"},
               {"GATEWAY_FLAG", "", "After --, any other flags of judge-gateway", Occurs::any_times}},
          .examples = {"serve", "serve --isolation landlock --listen 0.0.0.0:3001 --token-file tokens",
                       "serve --state state -- --max-run-seconds 60"},
          .run = serve};
}

}  // namespace judged::ctl
