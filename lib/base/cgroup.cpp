#include "base/cgroup.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "base/text.hpp"

namespace judged {

std::optional<std::filesystem::path> own_cgroup(const std::string& controller) {
  const auto lists = [&](const std::string& names) {
    return std::ranges::count(split(names, ","), controller) > 0;
  };
  std::optional<std::filesystem::path> own;
  for (const std::string& line : split(read_file("/proc/self/cgroup"), "\n")) {
    const auto first = line.find(':');
    const auto second = line.find(':', first + 1);
    const std::string controllers = line.substr(first + 1, second - first - 1);
    if (controllers == controller || lists(controllers)) own = line.substr(second + 1);
  }
  if (!own) return std::nullopt;
  for (const std::string& line : split(read_file("/proc/self/mountinfo"), "\n")) {
    const auto fields = split(line);
    const auto kind = split(line.substr(line.find(" - ") + 3));
    const bool wanted = controller.empty() ? kind[0] == "cgroup2" : kind[0] == "cgroup" && lists(kind.back());
    const std::filesystem::path below = own->lexically_relative(fields[3]);
    if (wanted && !below.empty() && *below.begin() != "..")
      return below == "." ? std::filesystem::path{fields[4]} : fields[4] / below;
  }
  return std::nullopt;
}

}  // namespace judged
