#include "http/endpoint.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <boost/url/url_view.hpp>

#include "base/failure.hpp"
#include "text/names.hpp"
#include "text/numbers.hpp"

namespace tm1flow::http {
namespace urls = boost::urls;
namespace {

bool is_service_address(const urls::url_view& url) {
  // Boost.URL 1.81 takes whatever it cannot read of a host or port for the path, which would leave another
  // host.
  const bool whole_authority = url.encoded_path().empty() || url.is_path_absolute();
  const bool web = url.scheme_id() == urls::scheme::http || url.scheme_id() == urls::scheme::https;
  return web && whole_authority && !url.encoded_host().empty() && !url.has_query();
}

}  // namespace

std::string encode_forbidden(std::string_view url) {
  // Boost.URL cannot be told to leave percent signs alone, so it gets the text between them.
  static constexpr auto allowed = urls::pchars + urls::grammar::lut_chars("/?[]");
  std::string encoded;
  for (std::size_t percent = url.find('%'); percent != std::string_view::npos; percent = url.find('%')) {
    encoded += urls::encode(url.substr(0, percent), allowed) + '%';
    url.remove_prefix(percent + 1);
  }
  return encoded + urls::encode(url, allowed);
}

endpoint::endpoint(std::string_view base_url) {
  const std::string encoded = encode_forbidden(base_url);
  const auto parsed = urls::parse_absolute_uri(encoded);
  if (!parsed || !is_service_address(*parsed)) {
    refuse("expected an address such as https://tm1.example.com:8010");
  }
  if (parsed->has_userinfo()) refuse("must not hold credentials; set user and password");

  tls = parsed->scheme_id() == urls::scheme::https;
  host = parsed->host_address();
  host_is_address = parsed->host_type() != urls::host_type::name;
  loopback = host_is_address ? host.starts_with("127.") || host == "::1" : text::fold(host) == "localhost";
  port = tls ? 443 : 80;
  // Boost.URL 1.81 wraps a port that is too large.
  if (parsed->has_port()) port = text::parse_number<std::uint16_t>(parsed->port()).value_or(0);
  if (port == 0) refuse("the port must be from 1 to 65535");
  authority = std::string_view(parsed->encoded_host_and_port());
  root = std::string_view(parsed->encoded_path());
  if (!root.ends_with('/')) root += '/';
  if (root.find("/api/v1/") == std::string::npos) root += "api/v1/";
}

}  // namespace tm1flow::http
