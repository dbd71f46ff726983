#include "report/timestamp.hpp"

#include <fmt/format.h>

#include <ctime>

namespace judged::report {
namespace {

using namespace std::chrono;

constexpr std::string_view digits = "0123456789";

// Each take_ function removes what it reads from the front of `text`.
bool take_one_of(std::string_view& text, std::string_view choices) {
  if (text.empty() || choices.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

bool take_number(std::string_view& text, int width, int& number) {
  number = 0;
  for (const char* digit = text.data(); width > 0; --width, ++digit) {
    if (!take_one_of(text, digits)) return false;
    number = number * 10 + (*digit - '0');
  }
  return true;
}

std::optional<sys_days> take_date(std::string_view& text) {
  int y{}, m{}, d{};
  if (!(take_number(text, 4, y) && take_one_of(text, "-") && take_number(text, 2, m) &&
        take_one_of(text, "-") && take_number(text, 2, d))) {
    return {};
  }
  const year_month_day date = year{y} / m / d;
  if (!date.ok()) return {};
  return sys_days{date};
}

std::optional<milliseconds> take_time_of_day(std::string_view& text) {
  int h{}, m{}, s{};
  if (!(take_number(text, 2, h) && take_one_of(text, ":") && take_number(text, 2, m) &&
        take_one_of(text, ":") && take_number(text, 2, s) && h < 24 && m < 60 && s <= 60)) {
    return {};
  }
  milliseconds time = hours{h} + minutes{m} + seconds{s};
  if (take_one_of(text, ".,")) {
    for (int digit{}, unit = 100; take_number(text, 1, digit); unit /= 10) time += milliseconds{digit * unit};
  }
  return time;
}

std::optional<minutes> parse_zone(std::string_view text) {
  if (text == "Z" || text == "z") return minutes{0};
  const int sign = text.starts_with('-') ? -1 : 1;
  int h{}, m{};
  if (!take_one_of(text, "+-") || !take_number(text, 2, h)) return {};
  take_one_of(text, ":");
  if (!text.empty() && (!take_number(text, 2, m) || !text.empty())) return {};
  return sign * (hours{h} + minutes{m});
}

seconds local_offset(Time time) {
  const std::time_t since_epoch = floor<seconds>(time).time_since_epoch().count();
  std::tm local{};
  ::localtime_r(&since_epoch, &local);
  return seconds{local.tm_gmtoff};
}

}  // namespace

std::optional<Time> parse_timestamp(std::string_view text) {
  const auto date = take_date(text);
  if (!date || !take_one_of(text, "Tt ")) return {};
  const auto time_of_day = take_time_of_day(text);
  if (!time_of_day) return {};
  const Time on_the_clock = *date + *time_of_day;
  // Not mktime, which looks at the zone file again on every call.
  if (text.empty()) return on_the_clock - local_offset(on_the_clock - local_offset(on_the_clock));
  const auto offset = parse_zone(text);
  if (!offset) return {};
  return on_the_clock - *offset;
}

std::string format_timestamp(Time time) {
  const auto midnight = floor<days>(time);
  const year_month_day date{midnight};
  const hh_mm_ss clock{time - midnight};
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, clock.hours().count(), clock.minutes().count(),
                     clock.seconds().count());
}

}  // namespace judged::report
