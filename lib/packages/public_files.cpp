#include "packages/public_files.hpp"

#include <fmt/core.h>

#include <charconv>

#include "base/base64.hpp"
#include "base/table.hpp"
#include "packages/secret_files.hpp"
#include "protocol/limits.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

// Those that models can be shown come first.
constexpr std::string_view figure_extensions = ".png .jpg .jpeg .gif .webp .svg .pdf .eps .bmp .ps .mp";

bool is_figure_file(const fs::path& file) { return is_one_of(extension_of(file), figure_extensions); }

// Where a link's target stands in a line.
struct LinkTarget {
  std::size_t start;
  std::size_t end;
  bool is_figure;
};

// After "](", a reference's "]: " or "src=".
std::optional<LinkTarget> next_target(std::string_view line, std::size_t from) {
  std::size_t start = std::string_view::npos;
  for (const std::string_view mark : {"](", "]: ", "src="}) {
    const std::size_t at = line.substr(0, start).find(mark, from);
    if (at != std::string_view::npos) start = at + mark.size();
  }
  if (start >= line.size()) return std::nullopt;
  const std::string_view before = tail(line.substr(0, start), 1000);
  const char opening = line[start];
  std::size_t end = start;
  if (opening == '<' || opening == '"' || opening == '\'') {
    end = std::min(line.find(opening == '<' ? '>' : opening, ++start), line.size());
  } else {
    for (int depth = 0;
         end < line.size() && line[end] != ' ' && line[end] != '>' && (line[end] != ')' || depth-- > 0);
         ++end)
      depth += line[end] == '(' ? 1 : 0;
  }
  const std::size_t bracket = before.rfind('[');
  const bool is_marked =
      before.ends_with('(') && bracket != std::string_view::npos && before.substr(0, bracket).ends_with('!');
  const std::string_view target = line.substr(start, end - start);
  return LinkTarget{start, end,
                    is_marked || target.starts_with("data:image/") ||
                        (is_figure_file(target) && target.find("//") == std::string_view::npos) ||
                        (before.ends_with('=') && before.find("<img") != std::string_view::npos)};
}

std::string file_name_in(std::string_view target) {
  std::string name;
  for (std::size_t at = 0; at < target.size(); ++at) {
    const std::string_view digits = target.substr(at + 1, 2);
    unsigned byte = 0;
    const bool is_escape =
        target[at] == '%' &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.begin() + 2 && byte != 0;
    name += is_escape ? static_cast<char>(byte) : target[at] == '\\' ? '/' : target[at];
    at += is_escape ? 2 : 0;
  }
  return name;
}

class PublicFiles {
 public:
  PublicFiles(Draft& draft, const Package& package, const PublicSources& sources)
      : draft_{draft}, package_{package}, sources_{sources}, secrets_{draft, package} {}

  void gather() {
    draft_.statement = with_links_adopted(draft_.statement);
    Words listed;
    if (const auto pdf = package_.first_of(sources_.pdfs); pdf && take(*pdf, "statement.pdf"))
      listed.emplace_back("statement.pdf");
    for (const fs::path& path : sources_.attachments) attach(package_.path / path, "attachments", listed);
    if (!listed.empty()) draft_.statement += "\n## Files\n\n";
    for (const std::string& name : listed) draft_.statement += fmt::format("- [{0}](<{0}>)\n", name);
    name_unused_figures();
    for (const auto& [cause, names] : left_out_)
      draft_.notes.push_back(fmt::format("Left out, {}: {}.", cause, some_of(names)));
    if (draft_.statement.find("(figure)") != std::string::npos)
      draft_.notes.emplace_back("A figure that is drawn within its HTML is left out.");
  }

 private:
  std::string with_links_adopted(std::string_view markdown) {
    std::string text;
    std::string fence;
    while (!markdown.empty()) {
      const std::string_view line = take_line(markdown);
      if (trim(line).starts_with("```") && (fence.empty() || trim(line) == fence))
        fence = fence.empty() ? trim(line).substr(0, trim(line).find_first_not_of('`')) : "";
      std::size_t copied = 0;
      while (const auto target = fence.empty() ? next_target(line, copied) : std::nullopt) {
        text += line.substr(copied, target->start - copied);
        text +=
            adopted(std::string{line.substr(target->start, target->end - target->start)}, target->is_figure);
        copied = target->end;
      }
      text.append(line.substr(copied)) += '\n';
    }
    return text;
  }

  // The link's new target.
  std::string adopted(const std::string& target, bool is_figure) {
    constexpr std::string_view hydro_scheme = "file://";
    const bool is_hydros = target.starts_with(hydro_scheme);
    if (!is_figure && !is_hydros) {
      if (fs::path{target}.has_extension() && find_file(target, false) && !target.starts_with("attachments/"))
        leave_out(target, "as only figures and attachments come with a statement");
      return target;
    }
    if (const auto known = adopted_.find(target); known != adopted_.end()) return known->second;
    if (target.starts_with("data:image/")) return adopted_[target] = embedded_figure(target);
    const std::string name = file_name_in(
        is_hydros ? target.substr(hydro_scheme.size(), target.find('?') - hydro_scheme.size()) : target);
    const auto file = name.find("//") == std::string::npos ? find_file(name, !is_hydros) : std::nullopt;
    if (!file) {
      left_out_["as the package does not hold it"].push_back(printable(head(target, 100)));
      return adopted_[target] = target;
    }
    const std::string place = free_name(is_figure ? "figures" : "attachments", file->filename());
    return adopted_[target] = take(*file, place) ? place : "left-out";
  }

  std::string embedded_figure(const std::string& target) {
    auto bytes = decode_base64(std::string_view{target}.substr(target.find(',') + 1));
    const Words parts = split(head(target, 40), "/;+,");
    std::string place = free_name("figures", "embedded." + (parts.size() > 1 ? parts[1] : ""));
    if (bytes && is_figure_file(place) && keep(std::move(*bytes), place, place)) return place;
    left_out_["as it cannot be read"].emplace_back("a figure within the statement");
    return "left-out";
  }

  // LaTeX leaves out extensions and may search subfolders, and Windows ignores case.
  std::optional<fs::path> find_file(const std::string& name, bool only_figures) const {
    if (name.empty() || name.size() > 200 || name.starts_with('/')) return std::nullopt;
    Words endings = split(figure_extensions);
    if (!only_figures || is_figure_file(name)) endings.insert(endings.begin(), "");
    std::vector<fs::path> folders;
    for (const fs::path& folder : sources_.figure_folders) folders.push_back(package_.path / folder);
    for (const fs::path& folder : sources_.figure_folders)
      std::ranges::copy(package_.list(folder), std::back_inserter(folders));
    folders.push_back(package_.path);
    for (const fs::path& folder : folders) {
      const fs::path wanted = folder / name;
      const std::vector<fs::path> entries = entries_of(wanted.parent_path());
      for (const std::string& ending : endings) {
        if (package_.has(wanted.string() + ending)) return wanted.string() + ending;
        const auto found =
            std::ranges::find(entries, lower_case(wanted.filename().string() + ending),
                              [](const fs::path& entry) { return lower_case(entry.filename().native()); });
        if (found != entries.end()) return *found;
      }
    }
    return std::nullopt;
  }

  std::string free_name(const fs::path& folder, const fs::path& file) const {
    std::string plain = printable(file.native());
    std::ranges::replace_if(
        plain,
        [](char letter) { return std::string_view{" ()<>\"'\\"}.find(letter) != std::string_view::npos; },
        '_');
    std::string name = folder / plain;
    for (int number = 2; draft_.public_files.contains(name); ++number)
      name = folder / fmt::format("{}-{}", number, plain);
    return name;
  }

  void attach(const fs::path& path, const fs::path& folder, Words& listed) {
    const fs::path place = folder / printable(path.filename().native());
    if (fs::is_directory(fs::symlink_status(path))) {
      for (const fs::path& entry : package_.list(path)) attach(entry, place, listed);
    } else if (!seen_.contains(fs::weakly_canonical(path)) && take(path, place)) {
      listed.push_back(place);
    }
  }

  bool take(const fs::path& file, const std::string& place) {
    std::error_code error;
    const fs::path real = fs::canonical(file, error);
    seen_.insert(real);
    if (error || !fs::is_regular_file(real))
      return leave_out(package_.shown(file), "as the package does not hold it");
    if (secrets_.may_hold(real))
      return leave_out(
          package_.shown(file),
          "as it may be secret (if it is not, use a copy beside the statement, not named after a test)");
    return keep(real, place, package_.shown(file));
  }

  bool keep(Content content, const std::string& place, const std::string& shown) {
    if (draft_.public_files.size() == protocol::max_public_files ||
        bytes_ + size_of(content) > protocol::max_public_bytes)
      return leave_out(shown, "as a statement may have 1,000 files and 64 MiB");
    bytes_ += size_of(content);
    draft_.public_files[place] = std::move(content);
    return true;
  }

  bool leave_out(const std::string& name, const char* cause) {
    left_out_[cause].push_back(name);
    return false;
  }

  void name_unused_figures() {
    std::set<fs::path> names;
    for (const fs::path& file : seen_) names.insert(file.filename());
    for (const fs::path& folder : sources_.figure_folders) {
      for (const fs::path& file : package_.list(folder)) {
        if (is_figure_file(file) && names.insert(file.filename()).second)
          leave_out(package_.shown(file), "as its statement does not use it");
      }
    }
  }

  Draft& draft_;
  const Package& package_;
  const PublicSources& sources_;
  SecretFiles secrets_;
  std::set<fs::path> seen_;
  std::map<std::string, std::string> adopted_;
  std::map<std::string, Words> left_out_;  // by cause
  std::uint64_t bytes_{};
};

}  // namespace

void add_public_files(Draft& draft, const Package& package, const PublicSources& sources) {
  PublicFiles{draft, package, sources}.gather();
}

std::string figure_link(std::string_view target, std::string_view caption) {
  const bool is_plain = target.find_first_of(" ()") == std::string_view::npos;
  return fmt::format("![{}]({}{}{})", join(split(caption, "[] \t\n"), " "), is_plain ? "" : "<",
                     join(split(target, "\r\n"), ""), is_plain ? "" : ">");
}

}  // namespace judged::packages
