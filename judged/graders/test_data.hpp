#pragma once

#include <string>

#include "judged/graders/compare.hpp"
#include "sandbox/memory_file.hpp"

namespace judged {

// Borrows the descriptor or the bytes.
Reader reader_of(int fd);
Reader reader_of(std::string_view bytes);

// Test data as programs and checkers see it: unless it is binary, without a BOM and with CRLF as LF.
Reader normalised(Reader source, bool binary);
void normalise(std::string& text);

std::string to_bytes(const Reader& source);
sandbox::MemoryFile to_sealed_file(const Reader& source);

}  // namespace judged
