#include "judged/engine/compiler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.hpp"
#include "base/file.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "judged/languages/toolchain.hpp"
#include "protocol/job_check.hpp"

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

bool names_the_header(const Compilation& compiled) {
  return compiled.ran->error.head.find("header.h") != std::string::npos;
}

bool is_run_unchecked(const Recipe& recipe) {
  return recipe.syntax_check != Recipe::SyntaxCheck::first && !recipe.language->product;
}

std::string other_name_for(const Recipe& recipe) {
  const std::string name = protocol::entry_name(recipe.source, recipe.language->source_name);
  return name == recipe.language->source_name ? "" : name;
}

std::string key_of_options(const Language& language, const Toolchain& toolchain, const Words& options) {
  return language.id + toolchain.stamp + " options\n" + join(options, "\n");
}

}  // namespace

Compiler::Compiler(const Executor& executor, const Config& config)
    : executor_{executor},
      programs_{config.shortcuts.program_cache, 512},
      header_name_{random_token() + "-header.h"},  // which no source can include
      headers_{executor, config.cache_dir, config.shortcuts.header_cache} {}

std::string Compiler::key_of(const Recipe& recipe) {
  std::string parts =
      fmt::format("{} {} {} {} {} {} {}\n", recipe.language->id, static_cast<int>(recipe.role),
                  recipe.options_are_its_own, is_run_unchecked(recipe), recipe.run_memory.count, recipe.host,
                  sha256(recipe.source.code));
  const auto add = [&](char kind, const std::string& text) {
    parts += fmt::format("{}{}:{}", kind, text.size(), text);
  };
  if (const auto& limits = recipe.source.compile_limits)
    add('l', fmt::format("{} {} {}", limits->cpu.count(), limits->wall.count(), limits->memory.count));
  if (recipe.syntax_check == Recipe::SyntaxCheck::never) add('u', "");
  if (recipe.shares_its_file) add('m', "");
  if (recipe.stand_in) add(recipe.has_secrets ? 'h' : 'g', key_of(*recipe.stand_in));
  if (recipe.source.with_packages) add('p', "");
  for (const std::string& option : recipe.options()) add('o', option);
  for (const std::string& path : recipe.further_sources) add('s', path);
  for (const File& file : recipe.source.files) add('f', file.path + sha256(file.bytes));
  return sha256(parts);
}

Compilation Compiler::compile(const Recipe& recipe, const std::string& key, int core) {
  if (!recipe.stand_in) return compile_or_recall(recipe, key, core);
  const auto compile_stand_in = [&] {
    return compile_or_recall(*recipe.stand_in, key_of(*recipe.stand_in), core);
  };
  // An interpreter checks only the entry point, which may be the grader's.
  if (!recipe.language->product) {
    if (Compilation alone = compile_stand_in(); !alone.program) return alone;
  }
  Compilation compiled = compile_or_recall(recipe, key, core);
  if (!recipe.has_secrets) return compiled;
  if (compiled.program) return {compiled.program};
  const Compilation shown = compiled.timed_out ? Compilation{} : compile_stand_in();
  // The fault may be the grader's own.
  if (shown.program)
    log::warn(fmt::format("a source {} compiles only without its hidden grader: {}", recipe.name,
                          head(compiled.diagnostics, 500)));
  return {nullptr,
          fmt::format("It does not compile with the problem's hidden grader{}. The compiler's messages could "
                      "quote that, so "
                      "these come from a build with only the public files:\n{}",
                      compiled.timed_out ? " in time" : "",
                      shown.program
                          ? "That build works. Check the names and types of what the statement asks for.\n"
                          : shown.diagnostics),
          compiled.timed_out};
}

Compilation Compiler::compile_or_recall(const Recipe& recipe, const std::string& key, int core) {
  const ToolchainPointer toolchain = proven_toolchain(recipe, core);
  if (is_run_unchecked(recipe)) {
    return {std::make_shared<Program>(Program{
        .language = recipe.language,
        .file = sandbox::MemoryFile::sealed(recipe.source.code),
        .bundle = bundle_of(recipe.source.files),
        .toolchain = toolchain,
        .preload =
            preload_for(recipe.source.code, recipe.language->preloading, toolchain->sandboxes->packages()),
        .other_name = other_name_for(recipe)})};
  }
  const bool by_author = recipe.role == Recipe::Role::author;
  Lru<Compilation>& cache = by_author ? authors_programs_ : programs_;
  std::optional<Compilation> compiled = cache.find(toolchain->stamp + key);
  if (!compiled) {
    compiled = compile_anew(recipe, toolchain, core);
    if (by_author ? !compiled->timed_out : compiled->program != nullptr)
      cache.put(toolchain->stamp + key, *compiled, compiled->size());
  }
  if (compiled->program || !by_author) return std::move(*compiled);
  const std::string output{head(compiled->diagnostics, 2000)};
  throw AuthorsFault{recipe.name + " does not compile: " + output, output};
}

bool Compiler::options_failed(const Language& language, const Words& options) const {
  const ToolchainPointer toolchain = language.toolchain();
  return toolchain && proofs_.failed(key_of_options(language, *toolchain, options));
}

void Compiler::rest() {
  programs_.erase_if(&Compilation::is_outdated);
  authors_programs_.erase_if(&Compilation::is_outdated);
  // A model submits what it has just tried, but only after some thought.
  programs_.shrink(mebibytes(16));
  authors_programs_.shrink(mebibytes(24));
}

// Options and hosts that the start did not try get their self-test here, once for each toolchain.
ToolchainPointer Compiler::proven_toolchain(const Recipe& recipe, int core) {
  const Language& language = *recipe.language;
  ToolchainPointer toolchain = working_toolchain(executor_, language);
  early_looks_.note_use_of(language);
  const auto require = [&](const std::string& key, const std::function<void()>& test) {
    proofs_.require(key, [&] {
      try {
        test();
      } catch (const FailedSelfTest&) {
        // The failure will be remembered, so it must not be the toolchain's.
        clear_of_blame(executor_, language, toolchain);
        throw;
      }
    });
  };
  const Words options = recipe.options_are_its_own ? language.options_for({}) : recipe.options();
  const bool are_usual = options == language.options_for({});
  if (recipe.role != Recipe::Role::author && (language.on_request || !are_usual)) {
    try {
      require(key_of_options(language, *toolchain, options),
              [&] { self_test(executor_, language, toolchain, options, core); });
    } catch (const FailedSelfTest& error) {
      if (are_usual) throw;
      throw AuthorsFault{error.what()};
    }
  }
  for (std::string host = recipe.host; !host.empty();) {
    require(language.id + toolchain->stamp + " host " + host,
            [&] { self_test_host(executor_, language, toolchain, host); });
    const Language::Phase& phase = language.hosts.at(host);
    host = phase.checked_by.empty() ? phase.prepared_by : phase.checked_by;
  }
  return toolchain;
}

Compilation Compiler::compile_anew(const Recipe& recipe, const ToolchainPointer& toolchain, int core) {
  Build build{.language = recipe.language,
              .toolchain = toolchain,
              .source = recipe.source.code,
              .options = recipe.options(),
              .core = core,
              .bundle = bundle_of(recipe.source.files),
              .run_memory = recipe.run_memory,
              .by_author = recipe.role == Recipe::Role::author,
              .unchecked = recipe.syntax_check == Recipe::SyntaxCheck::never,
              .other_name = other_name_for(recipe),
              .limits = recipe.source.compile_limits};
  for (const std::string& path : recipe.further_sources) {
    // The C++ compiler would take it for C++.
    if (path.ends_with(".c")) build.options.insert(build.options.end(), {"-x", "c"});
    build.options.push_back("./" + path);
  }
  // A shortcut is chosen by reading the entry point, which says nothing of other files.
  const bool plainly = build.by_author || build.bundle;
  return compile_without_blame(executor_, build, [&](const Build& each) {
    return plainly ? executor_.compile(each) : compile_with_shortcuts(each);
  });
}

Compilation Compiler::compile_with_shortcuts(const Build& build) {
  const Words& linkers = build.language->linker_options;
  Build quick = build;
  const auto header = headers_.find(build);
  // With an offset of its own, as at `landlock` the compiler reads through this very descriptor.
  const Fd lent = header ? open_file(descriptor_path(header->compiled.get())) : Fd{};
  if (header) {
    // The header's text is not lent: a source could include it through /proc/self/fd.
    quick.options.insert(quick.options.end(), {"-include", header_name_});
    quick.lend = {{header_name_ + ".gch", lent.get()}};
  }
  const bool other_linker = !linkers.empty() && !depends_on_the_linker(build.source, build.options);
  if (other_linker) quick.options.push_back(linkers.front());

  Compilation compiled = executor_.compile(quick);
  if (quick.options == build.options || compiled.timed_out) return compiled;
  // Only the plain compiler may reject a source, or say on which line a header was included.
  const bool as_if_plain = compiled.program && !(header && names_the_header(compiled)) &&
                           !(other_linker && compiled.program->image_end > image_that_any_linker_fits);
  return as_if_plain ? std::move(compiled) : executor_.compile(build);
}

}  // namespace judged
