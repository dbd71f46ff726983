#pragma once

#include "judgectl/cli/arguments.hpp"
#include "judgectl/cli/errors.hpp"
#include "judgectl/cli/page.hpp"

// Commands as data. Only command_line.cpp knows the parser.
namespace judged::ctl {

enum class Occurs { at_most_once, once, any_times, at_least_once };

struct Parameter {
  std::string name;   // "--run" for an option, "FILE" for a positional argument
  std::string value;  // what the help calls an option's value; "" for a switch
  std::string help;
  Occurs occurs{};
};

// What a command hands back. Commands never write to standard output themselves.
struct Printout {
  Json data;           // printed with --json
  std::string text;    // printed otherwise
  bool passed = true;  // false gives exit status 1
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  Words examples;  // each without "judgectl "
  Printout (*run)(const Arguments&){};
  std::vector<Command> subcommands;  // instead of `run`
};

struct CommandLine {
  const Command* command{};  // null after --help or --version
  Arguments arguments;
  std::string help;  // what those two print
};

// `words` follow the program's name. The parameters of `program` are accepted before and after any command.
// Throws UsageError.
CommandLine parse_command_line(const Command& program, const Words& words);

}  // namespace judged::ctl
