#pragma once

#include "base/fields.hpp"
#include "packages/formats/languages.hpp"

namespace judged::packages {

// From langs, time_limit_rate, memory_limit_rate and user_extra_files, whose files lie in `data`.
void set_hydro_languages(Draft& draft, const Package& package, const std::filesystem::path& data,
                         const Fields& config);

}  // namespace judged::packages
