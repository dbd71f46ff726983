#include "report/timestamp.hpp"

#include <date/date.h>

#include <ctime>
#include <sstream>

namespace judged::report {
namespace {

using namespace std::chrono;
using TimeFields = date::fields<milliseconds>;

constexpr std::string_view clock_pattern = "0000-00-00T00:00:00.000";
constexpr std::size_t separator_at = clock_pattern.find('T');
constexpr std::size_t fraction_at = clock_pattern.find('.');

// The library would also take 2024-2-9T1:0:0. A 0 in `pattern` stands for any digit, as does all past its
// end.
bool fits(std::string_view text, std::string_view pattern) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char wanted = i < pattern.size() ? pattern[i] : '0';
    if (wanted == '0' ? text[i] < '0' || text[i] > '9' : text[i] != wanted) return false;
  }
  return true;
}

bool read_whole(const std::string& text, const char* format, TimeFields& fields, minutes& offset) {
  thread_local std::istringstream stream;  // making one takes longer than the rest of a log line
  stream.clear();
  stream.str(text);
  return date::from_stream(stream, format, fields, static_cast<std::string*>(nullptr), &offset) &&
         stream.rdbuf()->in_avail() <= 0;
}

seconds local_offset(Time time) {
  const std::time_t since_epoch = floor<seconds>(time).time_since_epoch().count();
  std::tm local{};
  ::localtime_r(&since_epoch, &local);
  return seconds{local.tm_gmtoff};
}

}  // namespace

std::optional<Time> parse_timestamp(std::string_view text) {
  std::string clock{text.substr(0, text.find_first_of("Zz+-", fraction_at))};
  std::string zone{text.substr(clock.size())};
  if (clock.size() < fraction_at) return {};
  if (clock[separator_at] == 't' || clock[separator_at] == ' ') clock[separator_at] = 'T';
  if (clock[fraction_at] == ',') clock[fraction_at] = '.';
  if (!fits(clock, clock_pattern)) return {};
  clock.resize(std::min(clock.size(), clock_pattern.size()));

  TimeFields fields;
  minutes offset{};
  if (!read_whole(clock, "%FT%T", fields, offset) || !fields.ymd.ok() || fields.tod.hours() > 23h ||
      fields.tod.minutes() > 59min || fields.tod.seconds() > 60s)
    return {};
  const Time on_the_clock = date::sys_days{fields.ymd} + fields.tod.to_duration();
  // Not mktime, which looks at the zone file again on every call.
  if (zone.empty()) return on_the_clock - local_offset(on_the_clock - local_offset(on_the_clock));
  if (zone.find(':') == 3) zone.erase(3, 1);
  if (zone != "Z" && zone != "z" && !read_whole(zone, "%z", fields, offset)) return {};
  return on_the_clock - offset;
}

std::string format_timestamp(Time time) { return date::format("%FT%TZ", floor<seconds>(time)); }

}  // namespace judged::report
