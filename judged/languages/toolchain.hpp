#pragma once

#include <atomic>

#include "judged/languages/inquiry.hpp"
#include "judged/languages/language.hpp"
#include "judged/languages/roots.hpp"

namespace judged {

// The sandboxes of one language, from one survey of the host. Thread-safe.
class Sandboxes {
 public:
  Sandboxes(const Language& language, sandbox::Pool& pool, const PackageFaults& known_faults = {});

  // A compiler that has files of its own sees the host's, as it sees no test. So does any phase without a
  // secrecy. A waiting interpreter imports the modules of `preload`.
  std::shared_ptr<const sandbox::Profile> profile(const Language::Phase& phase,
                                                  std::optional<Secrecy> secrecy, bool forking = false,
                                                  const std::string& preload = "");

  const FoundPackages& packages() const { return run_.survey().packages; }

  // The shared libraries that a compiled program needs and that runs lack, by name.
  std::map<std::string, Fd> missing_libraries(int executable);

  // Changes when the host's files do. It starts with the quick one, which sees less.
  std::string stamp() const;
  std::string quick_stamp() const;
  // Throws if a new survey would miss files for lack of privilege.
  void require_reachable() const;
  // Of the promises that these sandboxes cannot keep.
  Words warnings() const;

 private:
  const Language& language_;
  sandbox::Means means_;
  Roots run_;
  std::optional<Roots> compile_;
  std::optional<Inquiry> inquiry_;  // in the compiler's view
  std::mutex mutex_;
  std::map<std::tuple<std::string, std::optional<Secrecy>, bool, std::string>,
           std::shared_ptr<const sandbox::Profile>>
      profiles_;
};

// A language's programs as the host had them at one time.
struct Toolchain {
  std::shared_ptr<Sandboxes> sandboxes;
  std::string stamp;    // of the host's files
  std::string version;  // as the runtime itself says
  bool outdated{};      // the host's files have changed since the survey, and a new one did not work
  mutable std::atomic<bool> proven;  // by its thorough self-test
};

}  // namespace judged
