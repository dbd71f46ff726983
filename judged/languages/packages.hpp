#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "base/text.hpp"

// A language's installed libraries, such as numpy, which a sandbox holds only if they are offered.
namespace judged {

class Inquiry;

using PackageFaults = std::map<std::string, std::string>;  // by name, why it does not work

struct WantedPackages {
  std::string finder;  // a script in the language; docs/runtimes.md has what it answers
  Words command;       // that runs it. Empty if the language has no packages.
  std::map<std::string, std::string> required;  // with the config key that names each
  Words optional;                               // offered if they are installed and work
  Words looked_for;                             // not offered, and not tried
};

struct FoundPackages {
  std::map<std::string, std::string> offered;  // with their versions
  PackageFaults left_out;
  std::set<std::string> installed;
  std::set<std::filesystem::path> files;
  std::set<std::filesystem::path> folders;  // where packages are installed
  Words leave_out;
};

// Throws BadValue if a required one is missing or broken. Those with a known fault are not tried again.
FoundPackages find_packages(const WantedPackages& wanted, const PackageFaults& known_faults,
                            const Inquiry& inquiry);

// Throws BadValue if a required one is among them.
void refuse_broken(const WantedPackages& wanted, const PackageFaults& faults);

// Such as "numpy 1.24.2".
Words describe_offered(const FoundPackages& found);

}  // namespace judged
