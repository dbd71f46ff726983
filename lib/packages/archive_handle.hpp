#pragma once

#include <memory>

struct archive;

namespace judged::packages {

using ArchiveHandle = std::unique_ptr<archive, int (*)(archive*)>;

}  // namespace judged::packages
