#include "packages/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <bit>

#include "base/file.hpp"
#include "packages/package.hpp"

namespace judged::packages {
namespace {

bool would_be_refused_as_text(std::string_view start) {
  return is_marked_as_utf16(start) ||
         (start.find('\n') == std::string_view::npos && trim(start).find('\r') != std::string_view::npos);
}

// Almost any pairs of bytes are valid UTF-16, but a test has some digit, Latin letter or line's end.
bool is_real_text(std::string_view text) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' && (byte < '\t' || byte > '\r'); };
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  return text.empty() || (std::ranges::none_of(text, is_control) && std::ranges::any_of(text, is_ascii));
}

}  // namespace

std::optional<std::string> as_utf8(std::string bytes, const char* encoding) {
  iconv_t converter = ::iconv_open("UTF-8", encoding);
  if (std::bit_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string converted(3 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = converted.data();
  std::size_t unread = bytes.size();
  std::size_t room = converted.size();
  ::iconv(converter, &from, &unread, &to, &room);
  ::iconv_close(converter);
  return unread == 0 ? std::optional{converted.substr(0, converted.size() - room)} : std::nullopt;
}

bool is_marked_as_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

std::string plain_text(std::string bytes, const std::string& name) {
  auto text = is_marked_as_utf16(bytes) ? as_utf8(std::move(bytes), "UTF-16") : std::move(bytes);
  if (!text || text->find('\0') != std::string::npos)
    bad_package(name + " is not text, or is UTF-16 that is damaged or lacks its mark. Save it as UTF-8.");
  if (text->starts_with(byte_order_mark)) text->erase(0, byte_order_mark.size());
  return replace_all(replace_all(std::move(*text), "\r\n", "\n"), "\r", "\n");
}

std::string as_source_text(std::string bytes, const std::string& name) {
  const bool is_wide = is_marked_as_utf16(bytes) || bytes.substr(0, 2).find('\0') != std::string::npos;
  return is_wide ? plain_text(std::move(bytes), name) : bytes;
}

std::string as_programs_see_it(const Content& test) {
  std::string text = replace_all(bytes_of(test), "\r\n", "\n");
  return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

std::string start_of(const std::filesystem::path& file) {
  std::string start(1024, '\0');
  start.resize(read_some(open_file(file).get(), start));
  return start;
}

std::optional<std::string> converted_test(const std::filesystem::path& file) {
  const std::string start = start_of(file);
  if (!would_be_refused_as_text(start)) return std::nullopt;
  auto text = as_utf8(read_file(file), is_marked_as_utf16(start) ? "UTF-16" : "UTF-8");
  if (!text || !is_real_text(*text)) return std::nullopt;
  return plain_text(std::move(*text), file.filename());
}

void convert_tests(Draft& draft) {
  Words converted;
  Words binary;
  const auto convert = [&](Content& content, const std::string& name) {
    const auto* file = std::get_if<std::filesystem::path>(&content);
    if (file == nullptr) return;
    if (auto text = converted_test(*file)) {
      converted.push_back(name);
      content = std::move(*text);
    } else if (const std::string start = start_of(*file);
               would_be_refused_as_text(start) || start.find('\0') != std::string::npos) {
      binary.push_back(name);
    }
  };
  for (const auto& [kind, tests] : {std::pair{"test ", &draft.tests}, {"sample ", &draft.samples}}) {
    for (std::size_t index = 0; index < tests->size(); ++index) {
      const std::string name = kind + std::to_string(index + 1);
      convert((*tests)[index].input, name + "'s input");
      convert((*tests)[index].answer, name + "'s answer");
    }
  }
  if (!converted.empty())
    draft.notes.push_back("UTF-16, or CR as a line's end, became plain UTF-8 in " + some_of(converted) + ".");
  if (!binary.empty()) {
    draft.notes.push_back("Binary data was copied unchanged in " + some_of(binary) +
                          ". If that is meant as text, save it as UTF-8; if not, set `binary`.");
  }
}

}  // namespace judged::packages
