// The words of compiler_options and command_line_arguments.
#include <boost/spirit/home/x3.hpp>

#include "base/fields.hpp"
#include "gateway/dialects/judge0_job.hpp"

namespace judged::gateway::judge0 {

// Not wordexp(), which would match patterns against the gateway's own files, nor Boost's split_unix(), which
// takes one kind of quote for the other.
Words split_command_line(std::string text) {
  namespace x3 = boost::spirit::x3;
  std::erase_if(text, [](char each) { return std::string_view{"$&;<>|`"}.find(each) != std::string::npos; });
  Words words;
  std::string word;
  const auto keep = [&](auto& match) { word += x3::_attr(match); };
  const auto end_word = [&](auto&) { words.push_back(std::exchange(word, {})); };
  const auto blank = x3::lit(' ') | '\t' | '\r' | '\n';
  const auto single_quoted = '\'' >> *(x3::char_ - '\'')[keep] >> '\'';
  const auto double_quoted =
      '"' >> *(('\\' >> (x3::char_('"')[keep] | x3::char_('\\')[keep])) | (x3::char_ - '"')[keep]) >> '"';
  const auto bare = ('\\' >> x3::char_[keep]) | (x3::char_ - blank - '\'' - '"')[keep];
  const auto line = *blank >> *((+(single_quoted | double_quoted | bare))[end_word] >> *blank) >> x3::eoi;
  if (!x3::parse(text.cbegin(), text.cend(), line)) throw BadValue{"has a quote that is not closed"};
  return words;
}

}  // namespace judged::gateway::judge0
