#pragma once

#include "base/file.hpp"

namespace judged::sandbox::launcher {

inline void require(bool succeeded, std::string_view operation) {
  if (!succeeded) throw_errno(std::string{operation});
}

}  // namespace judged::sandbox::launcher
