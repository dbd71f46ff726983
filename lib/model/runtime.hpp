#pragma once

#include <map>
#include <optional>

#include "base/text.hpp"

namespace judged {

// How an outside API knows a language.
struct ApiListing {
  Words names;  // or ids; the first is the main one
  Words aliases;
  std::string title;
  std::string source_name;
  std::optional<Words> options;  // the compiler's, in place of the runtime's
};

// What a client needs to know of a language that the daemon has on.
struct Runtime {
  std::string id;
  std::string version;  // such as 3.11.2
  std::string source_name;
  bool is_compiled{};
  bool takes_options{};
  Words default_options;
  Words linked_extensions;  // files that end in one of these are compiled with the source
  Words reserved_paths;     // in the working folder
  Words compile_command;
  Words run_command;
  std::map<std::string, ApiListing> apis;
};

}  // namespace judged
