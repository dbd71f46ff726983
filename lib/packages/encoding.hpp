#pragma once

#include <optional>
#include <string>

#include "packages/draft.hpp"

namespace judged::packages {

// Nothing if the bytes are not in that encoding.
std::optional<std::string> as_utf8(std::string bytes, const char* encoding);

// Whether they start with UTF-16's byte order mark, as what Windows PowerShell's `>` writes does.
bool is_marked_as_utf16(std::string_view bytes);

// As UTF-8 without a byte order mark, and with LF to end its lines. Refuses what is no text, by its `name`.
std::string plain_text(std::string bytes, const std::string& name);

// A program's source as compilers take it. Only UTF-16 is converted, and refused if it lacks its mark.
std::string as_source_text(std::string bytes, const std::string& name);

// Without a byte order mark and with LF for CRLF, as the daemon gives a test to a program.
std::string as_programs_see_it(const Content& test);

// Its first kilobyte.
std::string start_of(const std::filesystem::path& file);

// A test as plain text, if it is text in UTF-16 or with CR alone to end its lines, which a bank would refuse.
std::optional<std::string> converted_test(const std::filesystem::path& file);

// Converts such tests and samples to plain text, with a note. Another note names those that are no text.
void convert_tests(Draft& draft);

}  // namespace judged::packages
