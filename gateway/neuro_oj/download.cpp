#include "gateway/neuro_oj/download.hpp"

#include <boost/url/pct_string_view.hpp>

#include "base/base64.hpp"
#include "base/digest.hpp"
#include "http/client.hpp"

namespace judged::gateway {
namespace {

constexpr std::size_t max_package_zip_bytes = 128U << 20U;

std::map<std::string, std::string> download_parameters(std::string_view query) {
  std::map<std::string, std::string> parameters;
  for (const std::string& pair : split(query, "&")) {
    if (const std::size_t sign = pair.find('='); sign != std::string::npos)
      parameters[pair.substr(0, sign)] = pair.substr(sign + 1);
  }
  return parameters;
}

std::string inline_package(const std::string& content) {
  if (content.size() / 4 * 3 > max_package_zip_bytes + 2)
    throw std::runtime_error{"The package has more than 128 MiB. Make it smaller."};
  auto zip = decode_base64(content);
  if (!zip || zip->empty()) throw std::runtime_error{"The content in download_url is not base64."};
  return std::move(*zip);
}

// The site chose this URL, and its storage is often private, so the address guard does not apply.
std::string stored_package(const std::string& encoded_url, const std::stop_token& stop) try {
  const auto encoded = boost::urls::make_pct_string_view(encoded_url);
  if (!encoded) throw std::invalid_argument{"must be percent-encoded"};
  const http::Url url = http::Url::parse(encoded->decode());
  if (!url.secure) throw std::invalid_argument{"must be an https URL"};
  http::Response reply = http::send({.url = url,
                                     .timeout = std::chrono::minutes{2},
                                     .max_reply_bytes = max_package_zip_bytes,
                                     .stop = stop,
                                     .method = "GET"});
  if (reply.status != 200) throw http::NetworkError{"its server answered " + std::to_string(reply.status)};
  return std::move(reply.body);
} catch (const std::invalid_argument& fault) {
  throw std::runtime_error{std::string{"The url in download_url "} + fault.what() + "."};
} catch (const http::NetworkError& fault) {
  throw std::runtime_error{std::string{"The package cannot be downloaded: "} + fault.what() + "."};
}

}  // namespace

std::string download_package(std::string_view download_url, const std::stop_token& stop) {
  std::string_view source = download_url.substr(0, download_url.find('?'));
  auto parameters =
      download_parameters(download_url.substr(std::min(source.size() + 1, download_url.size())));
  if (source.ends_with('/')) source.remove_suffix(1);
  if (source != "noj-download://base64" && source != "noj-download://s3")
    throw std::runtime_error{"download_url must start with noj-download://base64 or noj-download://s3."};
  std::string zip = source.ends_with("s3") ? stored_package(parameters["url"], stop)
                                           : inline_package(parameters["content"]);
  if (const std::string& checksum = parameters["checksum_sha256"];
      !checksum.empty() && lower_case(checksum) != sha256(zip))
    throw std::runtime_error{"The package does not match its checksum. Upload it again."};
  return zip;
}

}  // namespace judged::gateway
