// The half of Executor that runs a toolchain.

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/file.hpp"
#include "judged/engine/executor.hpp"
#include "judged/languages/toolchain.hpp"

namespace judged {
namespace {

using sandbox::MemoryFile;

constexpr Bytes diagnostics_cap = mebibytes(16);
constexpr std::size_t kept_diagnostics = 1U << 20U;

struct Image {
  Bytes end{};  // the address at which its static data ends
  bool is_dynamic{};
};

Image image_of(const MemoryFile& executable) {
  Elf64_Ehdr header{};
  Image image;
  if (::pread(executable.fd(), &header, sizeof header, 0) != sizeof header) return image;
  for (unsigned i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    const auto offset = static_cast<off_t>(header.e_phoff + i * sizeof segment);
    if (::pread(executable.fd(), &segment, sizeof segment, offset) != sizeof segment) break;
    image.end = std::max(image.end, Bytes{segment.p_vaddr + segment.p_memsz});
    image.is_dynamic |= segment.p_type == PT_INTERP;
  }
  return image;
}

// An array with one initialised element lies whole in the object file, the linker and the binary.
CompileLimits with_room_for(Bytes run_memory, CompileLimits limits) {
  if (!limits.binary_is_set)
    limits.binary = std::max(limits.binary, Bytes{run_memory.count + mebibytes(16).count});
  if (!limits.memory_is_set)
    limits.memory =
        std::clamp(Bytes{3 * run_memory.count + mebibytes(256).count}, limits.memory, mebibytes(4096));
  return limits;
}

Words with_options(const Words& command, const Words& options) {
  Words words;
  for (const std::string& word : command) {
    if (word == "{options}") {
      words.insert(words.end(), options.begin(), options.end());
    } else {
      words.push_back(word);
    }
  }
  return words;
}

// The host's files that it reads are charged to it too, so only the kernel's kill says that it took too much.
Execution run_tool(sandbox::Pool& pool, sandbox::RunSpec spec) {
  spec.needs_peak = false;
  const StallWatch stalls;
  sandbox::Outcome outcome =
      sandbox::PipedRun{pool, spec, {diagnostics_cap, diagnostics_cap, kept_diagnostics}}.finish();
  outcome.usage.peak_memory = {};
  require_no_stall(stalls, spec.limits, outcome.usage);
  const Evidence evidence{outcome.usage, outcome.over_cap};
  const Verdict verdict = classify(spec.limits, evidence);
  std::string detail = explain(verdict, spec.limits, evidence);
  if (verdict == Verdict::IE) throw std::runtime_error{detail};
  return {.verdict = verdict, .detail = std::move(detail), .outcome = std::move(outcome)};
}

std::string compiler_failure(const Execution& ran) {
  if (ran.verdict == Verdict::OLE) return "The compiler was stopped for writing too many diagnostics.\n";
  if (ran.verdict == Verdict::RE && ran.outcome.usage.exit_code != 0) return "";
  return "The compiler was stopped. " + ran.detail + "\n";
}

Compilation too_large(Bytes limit) {
  return {nullptr,
          fmt::format("The compiled program passes the size limit of {} MB.\n", to_mebibytes(limit))};
}

// Libraries that only some options need travel with the program, and each run gets its own copy.
Compilation executable_of(const Build& build, int built, Bytes limit, std::string diagnostics) {
  MemoryFile executable = MemoryFile::sealed_copy(built, MemoryFile::Kind::executable);
  const Image image = image_of(executable);
  std::shared_ptr<MemoryFile> libraries;
  if (image.is_dynamic) {
    for (const auto& [name, file] : build.toolchain->sandboxes->missing_libraries(executable.fd())) {
      if (!libraries) libraries = std::make_shared<MemoryFile>();
      if (Bytes{libraries->size().count + file_size(file.get())} > limit) return too_large(limit);
      libraries->append_entry(fmt::format("{}/{}", own_libraries_folder, name), file.get());
    }
  }
  const MemoryFile* files = build.by_author ? nullptr : build.bundle.get();
  if (libraries && files != nullptr) copy_all(files->reopen().get(), libraries->fd());
  if (libraries) libraries->seal();
  const std::shared_ptr<const MemoryFile> bundle = libraries || files == nullptr ? libraries : build.bundle;
  return {std::make_shared<Program>(
              Program{build.language, std::move(executable), image.end, bundle, build.toolchain}),
          std::move(diagnostics)};
}

Compilation product_of(const Build& build, const Execution& ran, MemoryFile source_file, Bytes limit) {
  const Language& language = *build.language;
  std::string diagnostics = ran.outcome.error.head.substr(0, Excerpt::end_bytes) +
                            ran.outcome.output.head.substr(0, Excerpt::end_bytes);
  if (ran.verdict != Verdict::OK)
    return {nullptr, compiler_failure(ran) + diagnostics, ran.verdict == Verdict::TLE};
  const bool is_archive = language.run_name != language.source_name;
  const auto script = [&](MemoryFile file) {
    return Compilation{
        std::make_shared<Program>(
            Program{&language, std::move(file), Bytes{},
                    is_archive && build.by_author ? nullptr : build.bundle, build.toolchain, Secrecy::open,
                    preload_for(build.source, language.preloading, build.toolchain->sandboxes->packages()),
                    is_archive ? "" : build.other_name}),
        diagnostics};
  };
  if (!language.product) return script(std::move(source_file));

  const auto built = ran.outcome.files.find(*language.product);
  if (built == ran.outcome.files.end()) return {nullptr, "The compiler left no program.\n" + diagnostics};
  const int product = built->second.get();
  if (Bytes{file_size(product)} > limit) return too_large(limit);
  return language.executable ? executable_of(build, product, limit, std::move(diagnostics))
                             : script(MemoryFile::sealed_copy(product, MemoryFile::Kind::data));
}

Limits limits_for(const Build& build, const CompileLimits& configured) {
  const Micros cpu = from_seconds(std::max(build.by_author ? 6.0 : 0.0, build.language->compile_time_factor) *
                                  to_seconds(configured.cpu));
  const Limits asked = build.limits.value_or(Limits{cpu, 3 * cpu, configured.memory});
  return {asked.cpu, asked.wall, std::min(asked.memory, configured.memory)};
}

}  // namespace

Compilation Executor::compile(const Build& build) const {
  const Language& language = *build.language;
  const CompileLimits configured = with_room_for(build.run_memory, limits_);
  const Limits limits = limits_for(build, configured);
  const bool only_translates = build.unchecked && !language.unchecked_compile.empty();
  MemoryFile source_file = MemoryFile::sealed(build.source);
  const MemoryFile other = MemoryFile::sealed(language.driver.value_or(""));
  const Fd input = (language.driver ? source_file : other).reopen();
  // A compiler needs no package, and so they are spared a copy for open runs.
  const Language* plain = language.without_job_packages;
  const ToolchainPointer toolchain = plain != nullptr ? plain->toolchain() : build.toolchain;
  const Language::Phase& phase = (plain != nullptr ? *plain : language).compile;
  const std::string& name = build.other_name.empty() ? language.source_name : build.other_name;
  Words command =
      language.with_memory(only_translates ? language.unchecked_compile : language.compile.command,
                           build.run_memory == Bytes{} ? limits.memory : build.run_memory);
  std::ranges::replace(command, language.source_name, name);
  Execution ran = run_tool(pool_, {.profile = toolchain->sandboxes->profile(
                                       phase, Secrecy::open, phase.forks_within(limits.memory)),
                                   .argv = with_options(command, build.options),
                                   .place = {{name, (language.driver ? other : source_file).fd()}},
                                   .lend = build.lend,
                                   .collect = language.product ? Words{*language.product} : Words{},
                                   .bundle = build.bundle ? build.bundle->fd() : -1,
                                   .limits = limits,
                                   .core = build.core,
                                   .input = input.get()});
  Compilation compiled = product_of(build, ran, std::move(source_file), configured.binary);
  compiled.ran = std::make_shared<TestResult>(test_result_of(std::move(ran)));
  return compiled;
}

Fd Executor::precompile(const Language& language, const Toolchain& toolchain, const MemoryFile& header,
                        const Words& options) const {
  Execution ran = run_tool(pool_, {.profile = toolchain.sandboxes->profile(language.compile, Secrecy::open),
                                   .argv = with_options(language.precompile.command, options),
                                   .place = {{"header.h", header.fd()}},
                                   .collect = {"header.h.gch"},
                                   .limits = {3 * limits_.cpu, 9 * limits_.cpu, limits_.memory}});
  if (ran.verdict == Verdict::OK && !ran.outcome.files.empty())
    return std::move(ran.outcome.files.begin()->second);
  throw std::runtime_error{ran.detail + " " + std::string{head(ran.outcome.error.head, 300)}};
}

std::string Executor::version_of(const Language& language, Sandboxes& sandboxes) const {
  const Execution ran = run_tool(pool_, {.profile = sandboxes.profile(language.compile, std::nullopt),
                                         .argv = language.version_command,
                                         .limits = compile_limits()});
  const auto lines = split(ran.outcome.output.head, "\n");
  if (ran.verdict == Verdict::OK && !lines.empty()) return std::string{head(lines[0], 200)};
  throw std::runtime_error{fmt::format(
      "{} does not run in the sandbox: {} {}\nIf it needs more files, add them to languages.{}.mounts.",
      join(language.version_command, " "), ran.detail, trim(ran.outcome.error.head), language.id)};
}

}  // namespace judged
