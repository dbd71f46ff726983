#include "judged/service/file_io_warning.hpp"

namespace judged {

Words file_io_warnings(const Config& config, const Problem& problem, const std::string& source) {
  if (problem.io_mode == IoMode::file) {
    Words warnings;
    for (const std::string& file : {problem.input_file, problem.output_file}) {
      if (source.find(file) == std::string::npos)
        warnings.push_back("The code does not seem to open " + in_quotes(file) +
                           ". This problem uses that file, not the standard stream.");
    }
    return warnings;
  }
  const auto match =
      problem.io_mode == IoMode::function ? std::nullopt : config.file_io_pattern.first_match(source);
  if (!match) return {};
  return {"The code seems to use file I/O (" + in_quotes(*match) +
          "). Read standard input and write standard output, whatever the statement says about files."};
}

}  // namespace judged
