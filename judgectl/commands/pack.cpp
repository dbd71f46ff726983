// pack and unpack.
#include <fmt/core.h>

#include "judgectl/archive/bank_zip.hpp"
#include "judgectl/cli/progress_bar.hpp"
#include "judgectl/commands/commands.hpp"
#include "packages/interruption.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

// Also turns a signal into an exception, so that what is half written is removed.
BytesProgress interruptible_progress(ProgressBar& bar) {
  packages::stop_cleanly_on_signals();
  return [&bar](std::uint64_t done, std::uint64_t total) {
    packages::check_for_stop();
    bar.show(done >> 20U, (total >> 20U) + 1);
  };
}

std::string describe_size(std::size_t files, std::uint64_t bytes) {
  const double kilobytes = static_cast<double>(bytes) / 1024;
  const bool small = kilobytes < 1024;
  return fmt::format("{} ({:.1f} {})", counted(files, "file"), small ? kilobytes : kilobytes / 1024,
                     small ? "KB" : "MB");
}

BankParts parts_of_daemons_bank(const Arguments& arguments) {
  const Json paths = ask_daemon(arguments, {"status"}).body.at("paths");
  BankParts parts{{"problems.json", field(paths, "problems_file")},
                  {"statement", field(paths, "statement_dir")},
                  {"data", field(paths, "data_dir")}};
  const fs::path folder = parts.at("problems.json").parent_path();
  if (std::ranges::all_of(parts, [&](const auto& part) { return part.second == folder / part.first; }))
    return parts_of_bank(folder);
  // The config scatters the bank, so its parts are brought together.
  if (!fs::exists(parts.at("statement"))) parts.erase("statement");
  return parts;
}

Printout pack(const Arguments& arguments) {
  Words paths = arguments.all("PATHS");
  if (arguments.has("--bank")) paths.insert(paths.begin(), arguments.at("--bank"));
  const std::string zip = paths.back();
  if (paths.size() > 2 || !lower_case(zip).ends_with(".zip"))
    throw UsageError{"Name one bank, and then a file that ends in .zip. See `judgectl pack --help`."};
  const BankParts parts = paths.size() == 2 ? parts_of_bank(paths[0]) : parts_of_daemons_bank(arguments);
  ProgressBar bar{"pack (MB)"};
  const Packed packed = pack_bank(parts, zip, interruptible_progress(bar));
  Page page;
  for (const std::string& link : packed.followed_links)
    page.line({link, " is a link; what it leads to was packed."});
  page.line({"Packed ", describe_size(packed.files, packed.bytes), " into ", zip, "."});
  page.line({"It holds the hidden tests, so only its owner may read it."});
  return {{{"zip", fs::absolute(zip).string()},
           {"files", packed.files},
           {"bytes", packed.bytes},
           {"followed_links", packed.followed_links}},
          page.text()};
}

Printout unpack(const Arguments& arguments) {
  const std::string folder = arguments.find("--bank").value_or(arguments.find("DIR").value_or(""));
  if (folder.empty() || (arguments.has("--bank") && arguments.has("DIR")))
    throw UsageError{"Name one folder to unpack into, with --bank. See `judgectl unpack --help`."};
  const UnpackOptions options{.replace = arguments.has("--replace"),
                              .max_bytes = arguments.max_unpacked_bytes()};
  ProgressBar bar{"unpack (MB)"};
  const Unpacked unpacked = unpack_bank(arguments.at("ZIP"), folder, options, interruptible_progress(bar));
  Page page;
  page.line({"Verified and unpacked ", describe_size(unpacked.files, unpacked.bytes), " into ", folder, "."});
  if (unpacked.folder_existed) {
    page.line({"If judged serves this folder, run `judgectl reload`, then `judgectl rejudge --stale`."});
  } else {
    page.line({"Only its owner and group may read it. For the service: ",
               shell_words({"chgrp", "-R", "judged", folder})});
  }
  return {{{"bank", fs::absolute(folder).string()}, {"files", unpacked.files}, {"bytes", unpacked.bytes}},
          page.text()};
}

}  // namespace

Command pack_command() {
  return {.name = "pack",
          .summary = "Write a bank as a zip with MANIFEST.sha256",
          .parameters = {{"PATHS", "", "[BANK] OUT.zip", Occurs::at_least_once},
                         {"--bank", "DIR", "The folder with problems.json (default: the daemon's bank)"}},
          .examples = {"pack bank.zip", "pack --bank problems bank.zip"},
          .run = pack};
}

Command unpack_command() {
  return {.name = "unpack",
          .summary = "Verify a packed bank and put it in a folder",
          .parameters = {{"ZIP", "", "What `pack` wrote", Occurs::once},
                         {"DIR", "", "The same as --bank"},
                         {"--bank", "DIR", "A new or empty folder"},
                         {"--replace", "", "Delete the bank that is in the folder"},
                         {"--max-mb", "N", "Refuse a zip that unpacks to more (default: 4096)"}},
          .examples = {"unpack bank.zip --bank problems",
                       "unpack bank.zip --bank /var/lib/judged/bank --replace"},
          .run = unpack};
}

}  // namespace judged::ctl
