#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <clocale>

#include "base/log.hpp"
#include "base/text.hpp"
#include "judged/doctor/doctor.hpp"
#include "judged/server/daemon.hpp"

int main(int argc, char** argv) {
  using namespace judged;
  Flags flags;
  CLI::App app{"Judges untrusted C++ and Python programs in its own sandbox.", "judged"};
  app.set_version_flag("--version", "judged " JUDGED_VERSION);
  app.add_option("--config", flags.config, "A YAML or JSON config")->type_name("FILE");
  app.add_option("--bank", flags.bank, "The folder with problems.json")->type_name("DIR");
  app.add_option("--state", flags.state, "Where the ledger and the logs go")->type_name("DIR");
  app.add_option("--socket", flags.socket, "Where to listen")->type_name("PATH");
  app.add_option("--workers", flags.workers, "Tests run at once; by default one for each core")
      ->type_name("N");
  app.add_option("--isolation", flags.isolation,
                 "How runs are confined; by default full for root, and else user")
      ->type_name("LEVEL")
      ->check(CLI::IsMember({"full", "user", "landlock"}));
  app.add_option("--cgroup", flags.cgroup, "An empty v2 cgroup to work in, where there is no systemd")
      ->type_name("DIR");
  bool check = false;
  app.add_flag("--check", check, "Print the checks of `judgectl doctor` as JSON, and exit");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  // libarchive gives file names in the locale's encoding.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  try {
    return check ? print(examine_alone(flags)) : run_daemon(load_config(flags));
  } catch (const std::exception& error) {
    log::error("cannot start: " + replace_all(error.what(), "{command}", shell_words({argv, argv + argc})));
    return 2;
  }
}
