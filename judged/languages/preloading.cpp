#include "judged/languages/preloading.hpp"

#include <algorithm>
#include <functional>

namespace judged {
namespace {

constexpr std::size_t longest_scan = 256U << 10U;
// Each combination of packages is a kind of waiting interpreter. With more on offer, one kind has them all.
constexpr std::size_t most_freely_combined = 4;

std::string_view first_name_in(std::string_view text) {
  text = trim(text);
  return text.substr(0, text.find_first_of(" \t.,"));
}

std::set<std::string_view> imports_of(std::string_view source) {
  std::set<std::string_view> modules;
  for (std::size_t at = 0; (at = source.find("import ", at)) != std::string_view::npos;) {
    const std::size_t start = source.find_last_of("\r\n;:", at) + 1;
    const std::size_t end = std::min(source.find_first_of("\r\n;", at), source.size());
    const std::string_view before = trim(source.substr(start, at - start));
    std::string_view names = source.substr(at, end - at).substr(std::size("import"));
    names = names.substr(0, names.find('#'));
    at = end;
    if (before.starts_with("from ")) modules.insert(first_name_in(before.substr(std::size("from"))));
    for (std::size_t comma = 0; before.empty() && comma != std::string_view::npos;) {
      modules.insert(first_name_in(names));
      comma = names.find(',');
      names.remove_prefix(comma + 1);
    }
  }
  return modules;
}

}  // namespace

Preload preload_for(std::string_view source, const Preloading& preloading, const FoundPackages& packages) {
  if (preloading.standard.empty()) return {};
  if (source.starts_with(byte_order_mark)) source.remove_prefix(byte_order_mark.size());
  const std::set<std::string_view> imports = imports_of(source.substr(0, longest_scan));
  const auto is_imported = [&](const std::string& name) { return imports.contains(name); };
  Words chosen;
  for (const auto& [name, version] : packages.offered) chosen.push_back(name);
  if (chosen.size() <= most_freely_combined || std::ranges::count_if(chosen, is_imported) < 2)
    std::erase_if(chosen, std::not_fn(is_imported));

  std::size_t groups = preloading.standard.size();
  while (chosen.empty() && groups > 0 && std::ranges::none_of(preloading.standard[groups - 1], is_imported))
    --groups;
  Words modules;
  const auto add = [&](const Words& more) { modules.insert(modules.end(), more.begin(), more.end()); };
  for (std::size_t group = 0; group < groups; ++group) add(preloading.standard[group]);
  for (const std::string& name : chosen) {
    modules.push_back(name);
    if (const auto parts = preloading.parts.find(name); parts != preloading.parts.end()) add(parts->second);
  }
  return {join(modules, " "), !chosen.empty()};
}

}  // namespace judged
