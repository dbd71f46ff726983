#include "judged/languages/inquiry.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>

#include "sandbox/piped_run.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;

constexpr Limits inquiry_limits{std::chrono::seconds{120}, std::chrono::seconds{240}, mebibytes(1024)};
// A sandbox's arguments must fit one message.
constexpr std::size_t longest_preload_list = 2000;

fs::path path_of_loaded(const char* name) {
  const link_map* library = nullptr;
  void* handle = ::dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr || ::dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&library)) != 0)
    throw std::runtime_error{std::string{"judged cannot find its own "} + name};
  return library->l_name;
}

}  // namespace

sandbox::Profile profile_in(std::shared_ptr<const sandbox::Root> root, Words environment,
                            const CallRules& calls, const sandbox::Means& means) {
  const CallRules::Filters& filters = calls.filters(root->shows_host_files, means);
  return {std::move(root), std::move(environment), filters.program, filters.keeper};
}

fs::path system_loader() { return path_of_loaded(LD_SO); }
fs::path system_library_folder() { return fs::canonical(path_of_loaded(LIBC_SO)).parent_path(); }

Inquiry::Inquiry(sandbox::Pool& pool, sandbox::Profile profile)
    : pool_{pool}, plain_{std::make_shared<sandbox::Profile>(profile)} {
  // Unlike the loader's --list, this goes on past a library that is missing.
  profile.environment.emplace_back("LD_TRACE_LOADED_OBJECTS=1");
  tracing_ = std::make_shared<sandbox::Profile>(std::move(profile));
}

// A command that fails has named nothing, and a self-test will tell whether that matters.
std::string Inquiry::output_of(sandbox::RunSpec spec) const {
  spec.limits = inquiry_limits;
  spec.needs_peak = false;
  sandbox::PipedRun run{pool_, std::move(spec), {mebibytes(1), mebibytes(1)}};
  std::string output;
  std::array<char, 4096> buffer;
  while (const std::size_t count = run.read(buffer)) output.append(buffer.data(), count);
  const sandbox::Outcome outcome = run.finish();
  if (outcome.usage.host_out_of_memory) throw sandbox::SetupError{"the judge's host ran out of memory"};
  // The dots keep a line that has lost its start from being read as a path.
  return output + (outcome.error.whole() ? "\n" : "\n...") + outcome.error.tail;
}

std::vector<fs::path> Inquiry::paths_printed_by(const Words& command) const {
  std::vector<fs::path> paths;
  for (const std::string& line : split(output_of({.profile = plain_, .argv = command}), "\n")) {
    if (trim(line).starts_with('/')) paths.emplace_back(trim(line));
  }
  return paths;
}

std::string Inquiry::answer_of(const Words& command, std::string_view script) const {
  const auto file = sandbox::MemoryFile::sealed(script);
  return output_of({.profile = plain_, .argv = command, .place = {{"finder", file.fd()}}});
}

std::map<std::string, std::string> Inquiry::files_left_by(const Words& command) const {
  constexpr Limits limits{std::chrono::minutes{10}, std::chrono::minutes{20}, mebibytes(2048)};
  const sandbox::Outcome outcome = sandbox::PipedRun{
      pool_,
      {.profile = plain_, .argv = command, .pack_all_but = {"."}, .limits = limits, .needs_peak = false},
      {mebibytes(16), mebibytes(16)}}.finish();
  const sandbox::Usage& usage = outcome.usage;
  if (usage.ending == sandbox::Ending::by_itself && usage.signal == 0 && usage.exit_code == 0 &&
      outcome.packed)
    return sandbox::files_in_bundle(outcome.packed.get());
  throw std::runtime_error{join(command, " ") + " failed: " +
                           std::string{trim(tail(outcome.output.tail + outcome.error.tail, 1000))}};
}

// Its lines are "\tNAME => PATH (0xADDRESS)", or "\tPATH (0xADDRESS)".
void Inquiry::trace(const Words& arguments, Libraries& found, const std::map<std::string, int>& place) const {
  Words command{system_loader()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  for (const std::string& line :
       split(output_of({.profile = tracing_, .argv = command, .place = place}), "\n")) {
    const std::size_t start = line.find('/');
    const std::size_t end = line.rfind(" (0x");
    if (!line.starts_with('\t') || end == std::string::npos || start > end) continue;
    found.insert(line.substr(start, end - start));
  }
}

Inquiry::Libraries Inquiry::libraries_for(const std::vector<fs::path>& files) const {
  Libraries found;
  std::string preloads;
  const auto trace_preloads = [&] {
    if (!preloads.empty()) trace({"--preload", std::exchange(preloads, ""), path_of_loaded(LIBC_SO)}, found);
  };
  for (const fs::path& path : files) {
    const std::string& file = path.native();
    const bool is_library = file.ends_with(".so") || file.find(".so.") != std::string::npos;
    if (!is_library || file.find_first_of(": ") != std::string::npos) {
      trace({file}, found);
      continue;
    }
    if (preloads.size() + file.size() > longest_preload_list) trace_preloads();
    preloads += file + ":";
  }
  trace_preloads();
  return found;
}

Inquiry::Libraries Inquiry::libraries_for(int executable) const {
  Libraries found;
  trace({"./program"}, found, {{"program", executable}});
  return found;
}

}  // namespace judged
