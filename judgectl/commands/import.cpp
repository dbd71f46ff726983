#include <fmt/core.h>

#include "judgectl/cli/progress_bar.hpp"
#include "judgectl/commands/commands.hpp"
#include "judgectl/import/bank_writer.hpp"
#include "judgectl/import/completion.hpp"
#include "judgectl/import/discovery.hpp"
#include "packages/interruption.hpp"

namespace judged::ctl {
namespace {

std::string kind_of_judging(const Json& entry) {
  Words parts;
  if (entry.contains("interactor")) parts.emplace_back("interactive");
  if (entry.contains("graders")) parts.emplace_back("grader");
  if (entry.contains("harness")) parts.emplace_back("harness");
  if (entry.contains("/checker/source"_json_pointer)) parts.emplace_back("custom checker");
  if (entry.contains("evaluator")) parts.emplace_back("evaluator");
  if (entry.value("io_mode", "") == "file") parts.emplace_back("files");
  if (entry.contains("groups") && entry.at("groups").size() > 1)
    parts.push_back(counted(entry.at("groups").size(), "group"));
  return join(parts);
}

Json stage_draft(packages::Draft& draft, const FoundPackage& found, BankWriter& bank,
                 const Arguments& arguments) {
  const bool replaces = bank.check_id(draft.id);
  complete(draft, arguments);
  const auto [kept, changes] = bank.stage(draft);
  Words public_files;
  for (const auto& [path, content] : draft.public_files) public_files.push_back(path);
  return {{"id", draft.id},
          {"name", draft.entry.value("name", draft.id)},
          {"format", found.format.name},
          {"path", found.origin},
          {"replaced", replaces},
          {"kept", kept},
          {"changes", changes},
          {"generated_tests", draft.generated_tests},
          {"statement_files", public_files},
          {"tests", draft.tests.size()},
          {"samples", draft.samples.size()},
          {"time_limit_cpu", draft.entry.at("time_limit_cpu")},
          {"judging", kind_of_judging(draft.entry)},
          {"notes", draft.notes}};
}

[[noreturn]] void refuse_import(const Json& failed, bool others_work) {
  constexpr std::size_t max_named = 5;
  std::string message;
  for (std::size_t index = 0; index < std::min(failed.size(), max_named); ++index)
    message += field(failed[index], "path") + ": " + field(failed[index], "message") + " ";
  if (failed.size() > max_named) message += fmt::format("And {} more. ", failed.size() - max_named);
  throw Refusal{field(failed[0], "code"), message + "Nothing was imported" +
                                              (others_work ? "; --keep-going imports the others." : ".")};
}

std::string import_report(const Json& done, bool new_bank) {
  constexpr std::size_t max_rows = 50;
  const Json& imported = done.at("imported");
  std::vector<Page::Row> rows;
  std::map<std::string, Words> ids_by_note;
  for (const Json& each : imported) {
    for (const Json& note : each.at("notes")) ids_by_note[note].push_back(field(each, "id"));
    for (const Json& change : each.at("changes"))
      ids_by_note["Replaced: " + change.get<std::string>() + "."].push_back(field(each, "id"));
    if (each.at("replaced") == true && each.at("changes").empty())
      ids_by_note["Replaced, with no change."].push_back(field(each, "id"));
    if (!each.at("kept").empty())
      ids_by_note["Kept as set by hand: " + join(each.at("kept")) + "."].push_back(field(each, "id"));
    if (rows.size() == max_rows) continue;
    rows.push_back({field(each, "id"), field(each, "name"), field(each, "format"), field(each, "tests"),
                    field(each, "samples"), fmt::format("{:g}", each.at("time_limit_cpu").get<double>()),
                    field(each, "judging")});
  }
  Page page;
  page.table(
      {{"ID"}, {"Name"}, {"Format"}, {"Tests", true}, {"Samples", true}, {"Limit (s)", true}, {"Judging"}},
      rows);
  if (imported.size() > max_rows) page.line({fmt::format("And {} more.", imported.size() - max_rows)});
  page.gap();
  using packages::some_of;
  for (const auto& [note, ids] : ids_by_note) page.line({{some_of(ids) + ": ", Tone::doubtful}, note});
  if (!done.at("passed_over").empty())
    page.line({"Passed over, as bare tests among packages: ", some_of(done.at("passed_over")), "."});
  for (const Json& each : done.at("failed"))
    page.line({{field(each, "path") + " was left out: ", Tone::bad}, field(each, "message")});
  page.paragraph({"Imported ", counted(imported.size(), "problem"), " into ", field(done, "bank"),
                  ". If judged serves it, run `judgectl reload`."});
  if (new_bank)
    page.line({"Only its owner and group may read it. For the service: ",
               shell_words({"chgrp", "-R", "judged", field(done, "bank")})});
  return page.text();
}

Printout import_problems(const Arguments& arguments) {
  packages::stop_cleanly_on_signals();
  const Discovery discovery{arguments.all("PATH"), arguments.max_unpacked_bytes()};
  const auto& packages = discovery.packages();
  const auto only_one = [&](bool several) {
    if (several && arguments.has("--id"))
      throw UsageError{"--id names one problem, and there are several. Leave it out."};
  };
  only_one(packages.size() > 1);
  BankWriter bank{arguments.at("--bank"), arguments.has("--replace"), arguments.max_unpacked_bytes()};
  Json imported = Json::array();
  Json failed = Json::array();
  ProgressBar bar{"import"};
  for (const FoundPackage& found : packages) {
    bar.show(&found - packages.data(), packages.size());
    try {
      read_package(found, arguments, [&](packages::Draft& draft, const packages::Workshop&) {
        only_one(!imported.empty());
        draft.id = arguments.find("--id").value_or(draft.id);
        imported.push_back(stage_draft(draft, found, bank, arguments));
      });
    } catch (const Refusal& refusal) {
      if (refusal.code() == "usage") throw;
      failed.push_back({{"path", found.origin}, {"code", refusal.code()}, {"message", refusal.what()}});
    }
  }
  if (!failed.empty() && (imported.empty() || !arguments.has("--keep-going")))
    refuse_import(failed, !imported.empty());
  if (imported.empty()) throw Refusal{"bad_package", "There is no problem in it. Check the path."};
  bank.commit();
  const Json done{{"bank", std::filesystem::absolute(arguments.at("--bank")).string()},
                  {"imported", imported},
                  {"failed", failed},
                  {"passed_over", discovery.passed_over()}};
  return {done, import_report(done, bank.made_the_bank()), failed.empty()};
}

}  // namespace

Command import_command() {
  return {.name = "import",
          .summary = "Add problems in another format to a bank",
          .parameters = with_package_parameters(
              {{"--bank", "DIR", "The bank, which is made if it is missing", Occurs::once},
               {"--id", "ID", "A single problem's id (default: its folder's name)"},
               {"--replace", "", "Replace problems that have the same id, but keep fields set by hand"},
               {"--keep-going", "", "Import the others if some packages are refused"}}),
          .examples = {"import contest.zip --bank problems",
                       "import packages/A --id hello --bank problems --replace"},
          .run = import_problems};
}

}  // namespace judged::ctl
