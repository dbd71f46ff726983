#include "judged/bank/samples.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "base/archive.hpp"
#include "base/file.hpp"
#include "judged/bank/test_files.hpp"
#include "judged/graders/test_data.hpp"

namespace judged {
namespace {

constexpr Bytes max_unpacked = mebibytes(256);

// The next file's name without its folders, whose encoding so does not matter.
std::optional<std::string> next_file_name(ArchiveReader& zip) {
  while (const auto member = zip.next()) {
    if (!member->path) throw BadArchive{"a name is not in the encoding that it claims"};
    const std::string& path = *member->path;
    const std::string name = path.substr(path.find_last_of("/\\") + 1);
    if (member->kind == ArchiveMember::Kind::file && !name.starts_with("._") && !path.starts_with("__MACOSX"))
      return name;
  }
  return std::nullopt;
}

// It is only the end record, which libarchive's seeking reader does not take for a zip.
bool is_empty_zip(const std::filesystem::path& path) {
  const std::string end_record = std::string{"PK\5\6"}.append(18, '\0');
  std::error_code left_to_the_reader;
  return std::filesystem::file_size(path, left_to_the_reader) == end_record.size() &&
         read_file(path) == end_record;
}

struct Candidate {
  std::string stem;
  std::optional<std::int64_t> number;
  std::array<std::optional<std::string>, 3> content;  // by TestName::Role
};

// `take` turns a file's data into what is kept of it, which is the same for the same data.
std::vector<Sample> gather(const Problem& problem, std::string (*take)(const Reader&)) try {
  const std::string zip_name = problem.sample_zip.filename();
  std::map<std::string, Candidate> by_stem;
  const Fd fd{::open(problem.sample_zip.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!fd) throw BadArchive{std::generic_category().message(errno)};
  ArchiveReader zip{fd.get(), ArchiveReader::Format::zip};
  Bytes unpacked{};
  const auto read = [&](std::span<char> buffer) {
    const std::size_t count = zip.read(buffer);
    unpacked.count += count;
    if (unpacked > max_unpacked)
      throw BadValue{"the samples in " + problem.sample_zip.string() +
                     " pass 256 MiB; keep fewer or smaller ones"};
    return count;
  };
  while (const auto file = next_file_name(zip)) {
    const auto name = parse_test_name(*file, problem.file_prefix);
    if (!name) continue;
    std::string content = take(normalised(read, problem.binary));
    auto& place = by_stem.try_emplace(name->stem, Candidate{name->stem, name->number})
                      .first->second.content[static_cast<std::size_t>(name->role)];
    if (place && *place != content)
      throw BadValue{zip_name + " holds two different files named " + *file + "; remove one"};
    place = std::move(content);
  }

  std::vector<Candidate> candidates;
  candidates.reserve(by_stem.size());
  for (auto& [stem, candidate] : by_stem) candidates.push_back(std::move(candidate));
  // Other names, such as 1.in or ex_a1.in, serve only where none follows the prefix.
  const auto numbered = [](const Candidate& each) { return each.number.has_value(); };
  if (std::ranges::any_of(candidates, numbered)) std::erase_if(candidates, std::not_fn(numbered));
  std::ranges::sort(candidates, [](const Candidate& a, const Candidate& b) {
    return a.number != b.number ? a.number < b.number : ::strverscmp(a.stem.c_str(), b.stem.c_str()) < 0;
  });

  std::vector<Sample> samples;
  for (Candidate& candidate : candidates) {
    auto& [input, answer, other_answer] = candidate.content;
    if (problem.interactor && !answer && !other_answer) answer.emplace();
    if (!input || (!answer && !other_answer)) {
      throw BadValue{zip_name + " lacks " + candidate.stem + (input ? ".ans" : ".in") +
                     ", the other half of a sample"};
    }
    samples.push_back({std::move(*input), std::move(answer ? *answer : *other_answer)});
  }
  return samples;
} catch (const BadArchive& fault) {
  throw BadValue{"the zip " + problem.sample_zip.string() + " cannot be read (" + fault.what() +
                 "); pack it again"};
}

std::string length_of(const Reader& source) {
  std::array<char, 1 << 16> buffer;
  std::size_t length = 0;
  while (const std::size_t count = source(buffer)) length += count;
  return std::to_string(length);
}

}  // namespace

std::vector<Sample> read_samples(const Problem& problem) {
  return problem.sample_count == 0 ? std::vector<Sample>{} : gather(problem, to_bytes);
}

std::size_t count_samples(const Problem& problem) {
  return is_empty_zip(problem.sample_zip) ? 0 : gather(problem, length_of).size();
}

}  // namespace judged
