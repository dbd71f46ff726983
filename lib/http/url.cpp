#include "http/url.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <stdexcept>

#include "http/address.hpp"
#include "http/message.hpp"

namespace judged::http {

Url Url::parse(const std::string& text) {
  using boost::urls::scheme;
  constexpr std::size_t max_bytes = 4096;
  if (text.size() > max_bytes) throw std::invalid_argument{"must have at most 4,096 characters"};
  const auto parsed = boost::urls::parse_uri(text);
  if (!parsed || (parsed->scheme_id() != scheme::http && parsed->scheme_id() != scheme::https))
    throw std::invalid_argument{
        "must be an http or https URL, with other characters than ASCII percent-encoded"};
  if (parsed->has_userinfo()) throw std::invalid_argument{"must not hold a user name or password"};
  const auto copy = [](const auto& view) { return std::string{view.data(), view.size()}; };
  Url url{.secure = parsed->scheme_id() == scheme::https,
          .authority = copy(parsed->encoded_host_and_port()),
          .path = parsed->encoded_path().empty() ? "/" : copy(parsed->encoded_path()),
          .query = parsed->has_query() ? "?" + copy(parsed->encoded_query()) : ""};
  const auto authority = Authority::parse(url.authority);
  if (!authority || authority->port == 0) throw std::invalid_argument{"must have a valid host and port"};
  url.host = authority->host;
  url.port = authority->port.value_or(url.secure ? 443 : 80);
  return url;
}

std::optional<std::string> RequestHead::query(const std::string& name) const {
  const std::size_t mark = target.find('?');
  if (mark == std::string::npos) return std::nullopt;
  const auto parsed = boost::urls::parse_relative_ref(std::string_view{target}.substr(mark));
  if (!parsed) throw Rejection{400, "The query is malformed. Percent-encode its special characters."};
  const auto parameters = parsed->params();
  const auto found = parameters.find(name);
  return found == parameters.end() ? std::nullopt : std::optional{(*found).value};
}

Url Url::completed_with(const std::string& ending) const {
  Url whole = *this;
  if (whole.path.ends_with('/')) whole.path.pop_back();
  if (whole.path.ends_with(ending.substr(ending.find('/', 1)))) return whole;
  std::size_t present = ending.rfind('/');
  while (!whole.path.ends_with(ending.substr(0, present))) present = ending.rfind('/', present - 1);
  whole.path += ending.substr(present);
  return whole;
}

}  // namespace judged::http
