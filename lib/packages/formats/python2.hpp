#pragma once

#include <filesystem>
#include <string_view>

namespace judged::packages {

// Whether its name or #! line says so, or it has a print statement. No valid Python 3 has one.
bool is_python2(const std::filesystem::path& file, std::string_view source);

}  // namespace judged::packages
