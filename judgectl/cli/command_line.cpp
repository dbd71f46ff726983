#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "judgectl/cli/command.hpp"

namespace judged::ctl {
namespace {

void declare(CLI::App& app, const Parameter& parameter) {
  const auto& [name, value, help, occurs] = parameter;
  const bool positional = !name.starts_with('-');
  if (!positional && value.empty()) {
    app.add_flag(name)->description(help)->disable_flag_override();
    return;
  }
  CLI::Option* option = app.add_option(name)->description(help);
  option->type_name(value)->required(occurs == Occurs::once || occurs == Occurs::at_least_once);
  if (occurs == Occurs::once || occurs == Occurs::at_most_once) return;
  option->take_all();
  if (positional) option->expected(1, -1)->allow_extra_args();
}

void declare(CLI::App& app, const Command& command, const Command& program) {
  for (const Parameter& parameter : command.parameters) declare(app, parameter);
  if (&command != &program) {
    for (const Parameter& parameter : program.parameters) declare(app, parameter);
  }
  app.require_subcommand(0, 1);
  for (const Command& inner : command.subcommands)
    declare(*app.add_subcommand(inner.name, inner.summary), inner, program);
  std::string footer = "Examples:";
  for (const std::string& example : command.examples) footer += "\n  " + program.name + " " + example;
  app.footer(footer);
}

// The innermost command that the line names, as far as it was parsed.
struct Reached {
  const Command* command;
  std::string path;
  Arguments arguments;
  Words unexpected;
};

Reached walk(const CLI::App& app, const Command& command, Reached reached) {
  reached.command = &command;
  reached.path += (reached.path.empty() ? "" : " ") + command.name;
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() > 0) reached.arguments.given[option->get_name()] = option->results();
  }
  if (reached.unexpected.empty()) reached.unexpected = app.remaining();
  std::erase(reached.unexpected, "--");
  for (const Command& inner : command.subcommands) {
    if (app.got_subcommand(inner.name))
      return walk(*app.get_subcommand(inner.name), inner, std::move(reached));
  }
  return reached;
}

std::string complaint_about(const std::string& word, const Command& command) {
  Words names;
  for (const Command& inner : command.subcommands) names.push_back(inner.name);
  for (const Parameter& parameter : command.parameters) {
    if (parameter.name.starts_with('-')) names.push_back(parameter.name);
  }
  const std::string closest = closest_name(word, names);
  return in_quotes(word) + " was not expected" +
         (closest.empty() || closest == word ? "" : "; it may be a misspelling of " + closest);
}

}  // namespace

CommandLine parse_command_line(const Command& program, const Words& words) {
  CLI::App app{program.summary, program.name};
  app.set_version_flag("--version", program.name + " " JUDGED_VERSION);
  declare(app, program, program);
  Words reversed{words.rbegin(), words.rend()};
  if (!words.empty() && words[0] == "help") {
    reversed.pop_back();
    reversed.insert(reversed.begin(), "--help");
  }
  std::string complaint;
  try {
    app.parse(std::move(reversed));
  } catch (const CLI::CallForHelp&) {
    return {.help = app.help()};
  } catch (const CLI::CallForVersion& version) {
    return {.help = std::string{version.what()} + "\n"};
  } catch (const CLI::ParseError& error) {
    complaint = error.what();
  }
  Reached reached = walk(app, program, {});
  if (!reached.unexpected.empty()) complaint = complaint_about(reached.unexpected[0], *reached.command);
  if (complaint.empty() && reached.command->run == nullptr) complaint = "Name a command";
  if (!complaint.empty()) throw UsageError{complaint + ". See `" + reached.path + " --help`."};
  return {reached.command, std::move(reached.arguments)};
}

}  // namespace judged::ctl
