#include "base/fences.hpp"

#include <algorithm>
#include <array>

namespace judged {
namespace {

constexpr std::string_view least_fence = "```";

// A line that has a run of backticks.
struct FenceLine {
  explicit FenceLine(std::string_view line) : before{line.substr(0, line.find(least_fence))} {
    const std::string_view rest = line.substr(before.size());
    ticks = std::min(rest.find_first_not_of('`'), rest.size());
    info = trim(rest.substr(ticks));
  }

  bool starts_line() const { return trim(before).empty(); }
  // After words, only a bare tag opens a block.
  bool opens() const {
    return ticks > 0 && info.find('`') == std::string_view::npos &&
           (starts_line() || (!info.empty() && info.find_first_of(" \t.,") == std::string_view::npos));
  }

  std::string_view before;
  std::size_t ticks{};
  std::string_view info;
};

std::string_view take_plain_line(std::string_view& text) {
  const std::string_view line = take_line(text);
  return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
}

// Takes it from `text`, with its closing line.
std::string take_code(std::string_view& text, const FenceLine& opening) {
  const std::size_t indent = opening.starts_line() ? opening.before.size() : 0;
  std::string code;
  while (!text.empty()) {
    const std::string_view line = take_plain_line(text);
    const FenceLine fence{line};
    // One that is indented further is part of a docstring or the like.
    const bool closes = fence.ticks >= opening.ticks &&
                        (fence.starts_line() ? fence.before.size() < indent + 4 : fence.info.empty());
    if (closes && fence.starts_line()) break;
    const std::string_view kept = closes ? fence.before : line;
    code.append(kept.substr(std::min({indent, kept.find_first_not_of(" \t"), kept.size()}))) += '\n';
    if (closes) break;
  }
  return code;
}

}  // namespace

std::vector<FencedBlock> fenced_blocks(std::string_view text) {
  std::vector<FencedBlock> blocks;
  while (!text.empty()) {
    const FenceLine opening{take_plain_line(text)};
    if (!opening.opens()) continue;
    const std::string_view tag = opening.info.substr(0, opening.info.find_first_of(" \t:{,"));
    FencedBlock block{usual_language_id(tag), take_code(text, opening)};
    if (!trim(block.code).empty()) blocks.push_back(std::move(block));
  }
  return blocks;
}

std::string in_fence(std::string_view text, std::string_view tag) {
  std::size_t longest = 0;
  std::size_t run = 0;
  for (const char byte : text) longest = std::max(longest, run = byte == '`' ? run + 1 : 0);
  const std::string fence(std::max(least_fence.size(), longest + 1), '`');
  return fence + std::string{tag} + "\n" + std::string{text} +
         (text.empty() || text.ends_with('\n') ? "" : "\n") + fence + "\n";
}

bool is_wrapped_in_fence(std::string_view text) {
  text = trim(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  return text.starts_with(least_fence) || text.starts_with("~~~") ||
         text.substr(text.rfind('\n') + 1) == least_fence;
}

std::string_view answer_in(std::string_view reply) {
  constexpr std::string_view end_of_thought = "</think>";
  if (const std::size_t end = reply.rfind(end_of_thought); end != std::string_view::npos)
    reply.remove_prefix(end + end_of_thought.size());
  return reply.substr(0, reply.find("<think>"));
}

std::optional<std::string> code_among(const std::vector<FencedBlock>& blocks, std::string_view language,
                                      std::string_view wanted) {
  const auto rank = [&](const FencedBlock& block) {
    if (!block.language.empty() && block.language != language) return 0;
    return (block.code.find(wanted) != std::string::npos ? 3 : 1) + (block.language.empty() ? 0 : 1);
  };
  const auto best = std::ranges::max_element(blocks.rbegin(), blocks.rend(), {}, rank);
  return best == blocks.rend() || rank(*best) == 0 ? std::nullopt : std::optional{best->code};
}

std::string usual_language_id(std::string_view name) {
  constexpr std::array<std::pair<const char*, const char*>, 9> other_names{{{"python3", "python py py3"},
                                                                            {"cpp", "c++ cc cxx"},
                                                                            {"javascript", "js node nodejs"},
                                                                            {"typescript", "ts"},
                                                                            {"rust", "rs"},
                                                                            {"go", "golang"},
                                                                            {"csharp", "c# cs"},
                                                                            {"kotlin", "kt"},
                                                                            {"bash", "sh"}}};
  std::string plain = lower_case(name);
  for (const auto& [id, names] : other_names) {
    if (!plain.empty() && is_one_of(plain, names)) return id;
  }
  return plain;
}

}  // namespace judged
