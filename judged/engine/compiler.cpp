#include "judged/engine/compiler.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "judged/engine/toolchain_watch.hpp"
#include "judged/languages/toolchain.hpp"

namespace judged {
namespace {

// Static data must end below 2 GiB, and linkers differ in how much of that they leave and in what they check.
constexpr Bytes image_that_any_linker_fits = mebibytes(1920);

bool depends_on_the_linker(std::string_view source, const Words& options) {
  const auto speaks_to_linker = [](const std::string& option) {
    return option.starts_with("-fuse-ld") || option.starts_with("-flto") || option.starts_with("-Wl,") ||
           option == "-Xlinker";
  };
  // lld does not run what these sections list.
  return std::ranges::any_of(options, speaks_to_linker) || source.find(".ctors") != std::string_view::npos ||
         source.find(".dtors") != std::string_view::npos;
}

bool names_the_header(const std::string& diagnostics) {
  return diagnostics.find("header.h") != std::string::npos;
}

}  // namespace

Compiler::Compiler(const Executor& executor, const Config& config)
    : executor_{executor},
      programs_{config.shortcuts.program_cache, 512},
      header_name_{random_token() + "-header.h"},  // which no source can include
      headers_{executor, config.cache_dir, config.shortcuts.header_cache} {}

Compilation Compiler::compile(const Build& build) {
  const Language& language = *build.language;
  const std::string key = join({language.id, build.toolchain->stamp, std::to_string(build.run_memory.count),
                                join(build.options, "\n"), sha256(build.source)},
                               "\n");
  if (auto cached = programs_.find(key)) return std::move(*cached);
  Compilation compiled =
      compile_without_blame(executor_, build, [this](const Build& each) { return compile_anew(each); });
  if (compiled.program) programs_.put(key, compiled, compiled.size());
  return compiled;
}

Compilation Compiler::compile_anew(const Build& build) {
  const Words& linkers = build.language->linker_options;
  Build quick = build;
  const auto header = headers_.find(build);
  if (header) {
    // The header's text is not lent: a source could include it through /proc/self/fd.
    quick.options.insert(quick.options.end(), {"-include", header_name_});
    quick.lend = {{header_name_ + ".gch", header->compiled.get()}};
  }
  const bool other_linker = !linkers.empty() && !depends_on_the_linker(build.source, build.options);
  if (other_linker) quick.options.push_back(linkers.front());

  Compilation compiled = executor_.compile(quick);
  if (quick.options == build.options || compiled.timed_out) return compiled;
  // Only the plain compiler may reject a source, or say on which line a header was included.
  const bool as_if_plain = compiled.program && !(header && names_the_header(compiled.diagnostics)) &&
                           !(other_linker && compiled.program->image_end > image_that_any_linker_fits);
  return as_if_plain ? std::move(compiled) : executor_.compile(build);
}

}  // namespace judged
