#include "judgectl/serve/plan.hpp"

#include <grp.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <csignal>

#include "base/digest.hpp"
#include "base/fields.hpp"
#include "base/file.hpp"
#include "base/number.hpp"
#include "http/address.hpp"
#include "judgectl/cli/errors.hpp"
#include "judgectl/host/programs.hpp"
#include "judgectl/remote/gateway_client.hpp"
#include "judgectl/serve/gateway_user.hpp"
#include "judgectl/serve/own_folder.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> set_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>{value} : std::nullopt;
}

// What a config has to say where serve has a default, which as a flag would beat it.
struct Configured {
  std::optional<fs::path> socket, state;
  bool names_bank{};
  std::optional<gid_t> service_group;
};

Configured look_into(const fs::path& file) {
  std::error_code absent;
  if (fs::is_other(fs::status(file, absent)))
    throw UsageError{"The config " + file.string() + " is read twice, so it must be a regular file."};
  if (fs::file_size(file, absent) > 1U << 20U) return {};
  try {
    const Fields root = Fields::from_file(file);
    const Fields socket = root.section("socket");
    const Fields paths = root.section("paths");
    const auto path = [&](const Fields& section, const char* key) {
      const auto text = section.text(key);
      return text ? std::optional{fs::absolute(file).parent_path() / *text} : std::nullopt;
    };
    Configured found{path(socket, "path"), path(paths, "state"),
                     paths.has("bank") || paths.has("problems_file")};
    if (const auto name = socket.text("service_group")) {
      const group* entry = ::getgrnam(name->c_str());
      found.service_group = entry != nullptr ? entry->gr_gid : parse_number<gid_t>(*name);
    }
    return found;
  } catch (const std::runtime_error&) {
    return {};  // the daemon says what is wrong with it
  }
}

class Planner {
 public:
  Planner(const Arguments& arguments, fs::path folder) : arguments_{arguments}, folder_{std::move(folder)} {}

  ServePlan make() {
    plan_.daemon = {.argv = {sibling_program("judged")}, .signal_if_orphaned = SIGTERM};
    // After SIGTERM it would wait for the daemon to come back.
    plan_.gateway = {.argv = {sibling_program("judge-gateway")}, .signal_if_orphaned = SIGKILL};
    const auto config =
        arguments_.has("--config") ? arguments_.at("--config") : set_variable("JUDGE0_CONFIG_FILE");
    if (config) configured_ = look_into(*config);
    for (const std::string option : {"--isolation", "--workers", "--config", "--bank"}) {
      if (arguments_.has(option)) add(plan_.daemon, option, arguments_.at(option));
    }
    choose_address();
    choose_token();
    pass_on(arguments_.all("GATEWAY_FLAG"));

    // What is made from here on must let the children's users through.
    const mode_t mask = ::umask(022);
    choose_socket();
    provide_bank();
    const fs::path gateway_state = provide_state();
    const auto group = ::geteuid() == 0 ? admit_gateway(config.has_value(), gateway_state) : std::nullopt;
    plan_.gateway.before_exec = [group] { become_gateway(group); };
    ::umask(mask);
    return std::move(plan_);
  }

 private:
  static void add(ChildPlan& child, const std::string& flag, const std::string& value) {
    child.argv.insert(child.argv.end(), {flag, value});
  }

  void choose_address() {
    const auto address = arguments_.find("--listen");
    if (!address) return plan_.gateway.argv.push_back("--or-any-port");
    try {
      add(plan_.gateway, "--listen", http::Endpoint::parse(*address).text());
    } catch (const std::invalid_argument& fault) {
      throw UsageError{std::string{"--listen "} + fault.what() + "."};
    }
  }

  // In memory, so that it is on no disk and no command line, and the gateway's user can read it.
  void lend_secret(const std::string& flag, std::string_view content) {
    const Fd& file = plan_.secrets.emplace_back(::memfd_create("secret", MFD_CLOEXEC));
    if (!file) throw_errno("memfd_create");
    write_all(file.get(), content);
    plan_.gateway.lent.push_back(file.get());
    add(plan_.gateway, flag, descriptor_path(file.get()));
  }

  void choose_token() {
    std::string tokens;
    if (const auto file = arguments_.find("--token-file")) {
      tokens = read_token_file(*file).text;
    } else if (const auto given = set_variable("JUDGED_TOKEN")) {
      tokens = trim(*given);
      if (first_token_in(tokens) != tokens)
        throw UsageError{"JUDGED_TOKEN must be one word of ASCII that does not start with #."};
    } else {
      tokens = plan_.new_token.emplace(random_token());
    }
    ::unsetenv("JUDGED_TOKEN");
    lend_secret("--token-file", tokens);
  }

  void pass_on(const Words& words) {
    for (auto word = words.begin(); word != words.end(); ++word) {
      const std::size_t equals = word->find('=');
      const std::string flag = word->substr(0, equals);
      if (is_one_of(flag, "--socket --listen --state --token-file"))
        throw UsageError{flag + " is serve's own option. Put it before the --."};
      if (is_one_of(flag, "--noj-queue --ready-fd"))
        throw UsageError{flag + " cannot be passed on. Run judge-gateway by itself for that."};
      const bool names_secret =
          flag.starts_with("--tls-") || (flag.starts_with("--") && flag.ends_with("-file"));
      if (::geteuid() == 0 && names_secret && (equals != word->npos || word + 1 != words.end())) {
        lend_secret(flag, read_file(equals != word->npos ? word->substr(equals + 1) : *++word));
      } else {
        plan_.gateway.argv.push_back(*word);
      }
    }
  }

  void choose_socket() {
    const auto named = arguments_.has("--socket") ? arguments_.at("--socket") : set_variable("JUDGED_SOCKET");
    plan_.socket = named ? fs::absolute(*named) : configured_.socket.value_or(folder_ / "judged.sock");
    plan_.socket = plan_.socket.lexically_normal();
    for (ChildPlan* child : {&plan_.daemon, &plan_.gateway}) add(*child, "--socket", plan_.socket);
  }

  void provide_bank() {
    if (arguments_.has("--bank") || configured_.names_bank || set_variable("JUDGE0_PROBLEMS_FILE")) return;
    fs::create_directory(folder_ / "bank");
    write_file(folder_ / "bank/problems.json", "{}\n");
    add(plan_.daemon, "--bank", folder_ / "bank");
  }

  // Returns the gateway's.
  fs::path provide_state() {
    const auto named = arguments_.find("--state");
    if (named && named->empty()) throw UsageError{"--state is empty. Name a folder."};
    const fs::path state = named ? fs::absolute(*named) : folder_;
    if (fs::exists(state / "ledger.sqlite3")) {
      throw UsageError{state.string() +
                       " is a daemon's own state folder, and --state takes one for both programs. To use "
                       "that ledger, name its folder as paths.state in a config."};
    }
    plan_.kept_state = named ? state / "daemon" : configured_.state;
    if (named || !configured_.state) add(plan_.daemon, "--state", state / "daemon");
    if (fs::create_directories(state / "gateway")) fs::permissions(state / "gateway", fs::perms::owner_all);
    add(plan_.gateway, "--state", state / "gateway");
    return state / "gateway";
  }

  std::optional<std::string> need_for_root(bool has_config, const fs::path& state) const {
    if (!may_lend_gateway_id()) return "this process may not change users";
    if (has_config && !configured_.service_group)
      return "the config lacks socket.service_group, for which " + std::to_string(gateway_id) + " will do";
    for (const fs::path& folder : {plan_.socket.parent_path(), state.parent_path()}) {
      if (!is_open_to_all(folder)) return "other users cannot reach " + folder.string();
    }
    return std::nullopt;
  }

  // Returns the group in which the daemon lets the gateway's own user in, unless it has to stay root.
  std::optional<gid_t> admit_gateway(bool has_config, const fs::path& state) {
    if (const auto need = need_for_root(has_config, state)) {
      plan_.warnings.push_back("The gateway runs as root without capabilities, as " + *need + ".");
      if (may_lend_gateway_id()) hand_over(state, 0, 0);
      return std::nullopt;
    }
    hand_over(state, gateway_id, gateway_id);
    if (has_config) return configured_.service_group;
    // As the socket's own group too, since a second one takes an access list, which not every /tmp has.
    const Json config{{"socket", {{"group", gateway_id}, {"service_group", gateway_id}}}};
    write_file(folder_ / "judged.json", config.dump());
    add(plan_.daemon, "--config", folder_ / "judged.json");
    return gateway_id;
  }

  const Arguments& arguments_;
  fs::path folder_;
  Configured configured_;
  ServePlan plan_;
};

}  // namespace

ServePlan plan_serving(const Arguments& arguments, const fs::path& folder) {
  return Planner{arguments, folder}.make();
}

}  // namespace judged::ctl
