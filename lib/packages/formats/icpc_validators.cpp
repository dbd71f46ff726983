// The input validators of an ICPC/Kattis package.
#include "checktestdata_source.hpp"
#include "packages/formats/icpc.hpp"
#include "packages/formats/programs.hpp"
#include "protocol/refusal.hpp"

namespace judged::packages {
namespace {

// They are for all validators, or are given by a validator's name.
Words input_validator_arguments(const Fields& settings, const std::filesystem::path& validator) {
  const char* key = settings.has("input_validator_args") ? "input_validator_args" : "input_validator_flags";
  if (!settings.has_section(key)) return settings.words(key).value_or(Words{});
  const Fields by_name = settings.section(key);
  for (const std::string name : {validator.filename(), validator.stem()}) {
    if (by_name.text("name") == name) return by_name.words("flags").value_or(Words{});
    if (by_name.has(name)) return by_name.words(name).value();
  }
  return {};
}

InputValidator validator_at(const Package& package, const std::filesystem::path& path) {
  const std::vector<std::filesystem::path> inside = package.list(path);
  const std::filesystem::path& script = inside.size() == 1 ? inside[0] : path;
  if (extension_of(script) != ".ctd") return {package_program(package, path), {42}};
  const Source interpreter{"python3", checktestdata_source, {{"script.ctd", package.text(script)}}};
  return {{package.shown(path), interpreter}, {42}, {}, 2};
}

}  // namespace

void add_icpc_validators(Draft& draft, const Package& package, const IcpcNode& data) {
  for (const char* folder : {"input_validators", "input_format_validators"}) {
    for (const std::filesystem::path& path : package.list(folder)) {
      if (is_one_of(extension_of(path), ".h .hpp .md .txt")) continue;
      InputValidator validator{{package.shown(path)}};
      try {
        validator = validator_at(package, path);
        if (includes_testlib(validator.program.source)) validator.valid_exit_codes.insert(0);
        for (const IcpcNode* test : data.tests())
          validator.arguments.push_back(input_validator_arguments(test->inherited, path));
      } catch (const protocol::Refusal& refusal) {
        validator.program.obstacle = refusal.what();  // the problem can be judged without it
      }
      draft.validators.push_back(std::move(validator));
    }
  }
}

}  // namespace judged::packages
