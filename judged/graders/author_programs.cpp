#include "judged/graders/author_programs.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "judged/engine/toolchain_watch.hpp"
#include "judged/languages/toolchain.hpp"

namespace judged {

std::shared_ptr<const Program> AuthorPrograms::get(const AuthorProgram& author, int core) {
  const ToolchainPointer toolchain = working_toolchain(executor_, *author.language);
  std::string key = toolchain->stamp + "\n" + join(author.sources, "\n") + "\n\n" +
                    join(author.compiler_options, "\n") + "\n\n";
  for (const std::string& file : author.files)
    key.append(file).append("\n").append(sha256_of_file(author.folder / file));
  key = sha256(key);
  const std::lock_guard lock{building_.at(std::hash<std::string>{}(key) % building_.size())};
  std::optional<Compilation> known = compiled_.find(key);
  if (!known) {
    known = build(author, toolchain, core);
    if (!known->timed_out) compiled_.put(key, *known, known->size());
  }
  if (known->program) return known->program;
  throw std::runtime_error{"the problem's " + author.sources[0] +
                           " does not compile: " + std::string{head(known->diagnostics, 2000)}};
}

Compilation AuthorPrograms::build(const AuthorProgram& author, const ToolchainPointer& toolchain,
                                  int core) const {
  const Language& language = *author.language;
  Words others;
  Words in_c;
  for (const std::string& source : author.sources) (source.ends_with(".c") ? in_c : others).push_back(source);
  // One source is compiled under the runtime's own name for it. A program in C leaves that one empty.
  std::string main = others.empty() ? "" : others[0];
  if (language.executable && std::ranges::count(others, language.source_name) > 0)
    main = language.source_name;
  std::erase(others, main);

  const auto bundle = std::make_shared<sandbox::MemoryFile>();
  for (const std::string& file : author.files) {
    if (file != language.source_name) bundle->append_entry(file, open_file(author.folder / file).get());
  }
  bundle->seal();
  Words options = author.compiler_options;
  if (language.executable) {
    for (const std::string& source : others) options.push_back("./" + source);
    for (const std::string& source : in_c) options.insert(options.end(), {"-x", "c", "./" + source});
  }
  const std::string source = main.empty() ? "" : read_file(author.folder / main);
  const Build build{.language = &language,
                    .source = source,
                    .options = options,
                    .core = core,
                    .bundle = bundle,
                    .toolchain = toolchain,
                    .run_memory = author.limits.memory};
  return compile_without_blame(executor_, build,
                               [this](const Build& each) { return executor_.compile(each); });
}

}  // namespace judged
