#include "judged/languages/language.hpp"

#include <algorithm>

#include "judged/languages/toolchain.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;

// The last word that is a dotted number, as in "g++ (Debian 12.2.0-14) 12.2.0" and "v20.1.0". Else the first
// number, as in "go version go1.19.8".
std::string number_in(const std::string& version_line) {
  constexpr const char* digits = "0123456789.";
  std::string number;
  for (const std::string& word : split(version_line, " v")) {
    if (word.find('.') != std::string::npos && word.find_first_not_of(digits) == std::string::npos)
      number = word;
  }
  const std::size_t start = version_line.find_first_of("0123456789");
  if (!number.empty() || start == std::string::npos) return number.empty() ? version_line : number;
  return version_line.substr(start, version_line.find_first_not_of(digits, start) - start);
}

}  // namespace

bool Language::links(const fs::path& file) const {
  return std::ranges::count(linked_extensions, lower_case(file.extension().native())) > 0;
}

bool Language::has_started() const {
  const ToolchainPointer current = toolchain();
  return current && !current->version.empty();
}

std::string Language::version() const {
  if (has_started()) return toolchain()->version;
  return installed->early_version.valid() ? installed->early_version.get() : "";
}

Words Language::with_memory(Words command, Bytes memory) const {
  const std::uint64_t heap =
      std::max(memory.count / 2, memory.count - std::min(memory, reserved_memory).count);
  for (std::string& word : command) {
    word = replace_all(std::move(word), "{memory_mb}", std::to_string(memory.count >> 20U));
    word = replace_all(std::move(word), "{heap_mb}", std::to_string(heap >> 20U));
  }
  return command;
}

const Language& Language::with_job_packages() const {
  if (!for_jobs) return *this;
  const ToolchainPointer current = toolchain();
  const auto is_installed = [&](const std::string& name) {
    return current->sandboxes->packages().installed.contains(name);
  };
  return std::ranges::any_of(run_files.packages.looked_for, is_installed) ? *for_jobs : *this;
}

Words Language::packages() const {
  const ToolchainPointer current = toolchain();
  if (!current && without_job_packages == nullptr) return {};
  if (!current) {
    const ToolchainPointer plain = without_job_packages->toolchain();
    const std::set<std::string>& names = plain->sandboxes->packages().installed;
    return {names.begin(), names.end()};
  }
  Words names;
  for (const auto& [name, its_version] : current->sandboxes->packages().offered) names.push_back(name);
  return names;
}

Runtime runtime_of(const Language& language) {
  Runtime runtime{.id = language.id,
                  .version = number_in(language.version()),
                  .source_name = language.source_name,
                  .is_compiled = language.product.has_value(),
                  .takes_options = language.compiler_options.has_value(),
                  .default_options = language.options_for({}),
                  .linked_extensions = language.linked_extensions,
                  .reserved_paths = {language.source_name, std::string{own_libraries_folder}},
                  .compile_command = language.compile.command,
                  .run_command = language.run.command,
                  .apis = language.apis};
  if (language.product) runtime.reserved_paths.push_back(*language.product);
  return runtime;
}

const Language* language_named(const Languages& languages, std::string_view name) {
  const std::string plain = lower_case(trim(name));
  if (const auto found = languages.find(plain); found != languages.end()) return &found->second;
  for (const auto& [id, language] : languages) {
    if (std::ranges::count(language.aliases, plain) > 0) return &language;
  }
  return nullptr;
}

const Language* language_of_file(const Languages& languages, const fs::path& file) {
  const std::string extension = lower_case(file.extension().string());
  for (const auto& [id, language] : languages) {
    if (std::ranges::find(language.extensions, extension) != language.extensions.end()) return &language;
  }
  return nullptr;
}

std::vector<std::string> ids_of(const Languages& languages) {
  std::vector<std::string> ids;
  for (const auto& [id, language] : languages) ids.push_back(id);
  return ids;
}

}  // namespace judged
