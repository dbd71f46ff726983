#include "report/timestamp.hpp"

#include <date/date.h>

#include <ctime>
#include <sstream>

namespace judged::report {
namespace {

using namespace std::chrono;
using TimeFields = date::fields<milliseconds>;

// Where the parts of 2024-02-29T12:00:00.000 stand.
constexpr std::size_t separator_at = 10;
constexpr std::size_t fraction_at = 19;
constexpr std::size_t finer_digits_at = 23;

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
  // The library takes one separator and one decimal mark, and no more digits than it keeps.
  if (clock.size() < fraction_at || clock.find_first_of("Tt ") != separator_at ||
      clock.find_first_not_of("0123456789", fraction_at + 1) != std::string::npos)
    return {};
  clock[separator_at] = 'T';
  if (clock[fraction_at] == ',') clock[fraction_at] = '.';
  if (clock.size() > fraction_at && clock[fraction_at] != '.') return {};
  clock.resize(std::min(clock.size(), finer_digits_at));

  TimeFields fields;
  minutes offset{};
  if (!read_whole(clock, "%FT%T", fields, offset) || !fields.ymd.ok() || fields.tod.hours() > 23h ||
      fields.tod.minutes() > 59min || fields.tod.seconds() > 60s)
    return {};
  const Time on_the_clock = date::sys_days{fields.ymd} + fields.tod.to_duration();
  // Not mktime, which looks at the zone file again on every call.
  if (zone.empty()) return on_the_clock - local_offset(on_the_clock - local_offset(on_the_clock));
  std::erase(zone, ':');
  if (zone != "Z" && zone != "z" && !read_whole(zone, "%z", fields, offset)) return {};
  return on_the_clock - offset;
}

std::string format_timestamp(Time time) { return date::format("%FT%TZ", floor<seconds>(time)); }

}  // namespace judged::report
