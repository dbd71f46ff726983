#include "judged/service/reading.hpp"

#include <fmt/core.h>

#include "base/fences.hpp"
#include "base/file.hpp"
#include "judged/bank/samples.hpp"
#include "judged/bank/statement.hpp"
#include "protocol/refusal.hpp"

namespace judged {
namespace {

std::string read_public_file(const Problem& problem, const std::string& name) {
  return read_all(open_file(problem.public_folder / name, O_RDONLY | O_NOFOLLOW).get());
}

bool is_figure_or_pdf(std::string_view name) {
  return name.starts_with("figures/") || name == "statement.pdf";
}

std::vector<File> files_with(SamplesAre place, const Problem& problem, const Languages& languages,
                             const Config& config) {
  if (!exists(problem.statement_file)) {
    throw protocol::Refusal{"not_found", "The bank has no statement for " + problem.id +
                                             ". Tell the judge's operator, and go on to another problem."};
  }
  std::vector<File> files{{statement_file_name(config), full_statement(problem, languages, config, place)}};
  int number = 0;
  for (Sample& sample : read_samples(problem)) {
    const std::string stem = fmt::format("sample/{}{}", problem.file_prefix, ++number);
    files.push_back({stem + ".in", std::move(sample.input)});
    files.push_back({stem + ".ans", std::move(sample.answer)});
  }
  if (problem.evaluator && !problem.evaluator->template_file.empty())
    files.push_back(
        {problem.evaluator->template_file.filename(), read_file(problem.evaluator->template_file)});
  for (const auto& [language, grader] : problem.graders) {
    for (const std::string& file : grader.open.files)
      files.push_back({fmt::format("grader/{}/{}", language, file), read_file(grader.open.path / file)});
  }
  for (const std::string& name : problem.public_files) {
    if (place == SamplesAre::in_files || !is_figure_or_pdf(name))
      files.push_back({name, read_public_file(problem, name)});
  }
  return files;
}

// By its first bytes. Empty unless it is one of the kinds that models take.
std::string_view image_type_of(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG\r\n")) return "image/png";
  if (bytes.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
  if (bytes.starts_with("GIF8")) return "image/gif";
  return bytes.starts_with("RIFF") && bytes.size() > 12 && bytes.substr(8, 4) == "WEBP" ? "image/webp" : "";
}

}  // namespace

std::vector<File> public_files(const Problem& problem, const Languages& languages, const Config& config) {
  return files_with(SamplesAre::in_files, problem, languages, config);
}

std::string add_figures(Json& reply, const Problem& problem) {
  // Models' APIs refuse much more.
  constexpr std::size_t most_figures = 12;
  constexpr std::size_t most_bytes_of_one = 3U << 20U;
  constexpr std::size_t most_bytes = 8U << 20U;
  std::string images;
  std::size_t shown = 0;
  std::size_t omitted = 0;
  for (const std::string& name : problem.public_files) {
    if (!name.starts_with("figures/")) continue;
    const std::string bytes = read_public_file(problem, name);
    const std::string_view type = image_type_of(bytes);
    if (type.empty() || shown == most_figures || bytes.size() > most_bytes_of_one ||
        images.size() + bytes.size() > most_bytes) {
      reply["figures_omitted"] = ++omitted;
      continue;
    }
    reply["figures"][shown++] = {{"path", name}, {"mime_type", type}, {"size", bytes.size()}};
    images += bytes;
  }
  return images;
}

std::string public_text(const Problem& problem, const Languages& languages, const Config& config) {
  // Nobody reads a longer sample, and it would fill a model's context.
  constexpr std::size_t most_of_a_sample = 4000;
  constexpr std::size_t most_of_another_file = 64'000;
  const std::vector<File> files = files_with(SamplesAre::in_the_text, problem, languages, config);
  std::string text = files[0].bytes;
  for (const auto& [path, bytes] : std::span{files}.subspan(1)) {
    const bool is_data = path.starts_with("sample/") ||
                         is_one_of(std::filesystem::path{path}.extension().native(), ".in .ans .out");
    if (path.starts_with("attachments/") && head(bytes, 1024).find('\0') != std::string_view::npos) {
      text += fmt::format("\n\n### {}\n\nIt is not text; init_problem writes it.\n", path);
      continue;
    }
    const std::string_view shown = head(bytes, is_data ? most_of_a_sample : most_of_another_file);
    text += fmt::format("\n\n### {}\n\n{}", path, in_fence(shown));
    if (shown.size() < bytes.size()) text += fmt::format("[… truncated; {} bytes in all]\n", bytes.size());
  }
  return text;
}

}  // namespace judged
