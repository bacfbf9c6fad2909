#include <algorithm>
#include <array>

#include <tm1flow/config.hpp>

#include "base/failure.hpp"
#include "http/endpoint.hpp"
#include "os/system.hpp"
#include "text/base64.hpp"
#include "text/encoding.hpp"
#include "text/ini.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow {
namespace {

// Ignoring one of these would change who logs in, where, or how securely.
constexpr std::array<std::string_view, 19> unsupported_settings{"namespace",
                                                                "gateway",
                                                                "cam_passport",
                                                                "session_id",
                                                                "access_token",
                                                                "impersonate",
                                                                "instance",
                                                                "database",
                                                                "auth_url",
                                                                "application_client_id",
                                                                "application_client_secret",
                                                                "api_key",
                                                                "iam_url",
                                                                "tenant",
                                                                "pa_url",
                                                                "cpd_url",
                                                                "cert",
                                                                "proxies",
                                                                "ssl_context"};
constexpr std::array<std::string_view, 2> unsupported_switches{"integrated_login", "use_keyring"};

std::string without_comment(const std::string& address) {
  if (address.find_first_of("#;") != std::string::npos) refuse("a comment needs a line of its own");
  return address;
}

/// Hands out a section's values, so that what is left at the end is known to be unused.
class section_reader {
 public:
  section_reader(text::ini_section section, std::filesystem::path directory)
      : unread_(std::move(section)), directory_(std::move(directory)) {}

  instance_config read() {
    refuse_unsupported();
    read_address();
    read_login();
    read_transport();
    for (const auto& entry : unread_) {
      if (entry.second.text.empty()) continue;
      result_.warnings.push_back(place(entry.first, entry.second) + " has no effect" +
                                 text::suggestion(entry.first, asked_));
    }
    return result_;
  }

 private:
  static std::string place(std::string_view key, const text::ini_value& value) {
    return "line " + std::to_string(value.line) + ": " + std::string(key);
  }

  // An empty value counts as unset.
  template <class Use>
  void with(const std::string& key, Use use) {
    asked_.push_back(key);
    const auto entry = unread_.extract(key);
    if (entry && !entry.mapped().text.empty()) {
      checking(place(key, entry.mapped()), [&] { use(entry.mapped().text); });
    }
  }

  template <class Field, class Parse>
  void set(const std::string& key, Field& field, Parse parse) {
    with(key, [&](const std::string& value) { field = parse(value); });
  }

  void refuse_unsupported() {
    const std::string cause = "not supported; tm1flow logs in with a TM1 user and password, without a proxy";
    for (const std::string_view key : unsupported_settings) {
      with(std::string(key), [&](const std::string&) { refuse(cause); });
    }
    for (const std::string_view key : unsupported_switches) {
      with(std::string(key), [&](const std::string& value) {
        if (text::parse_switch(value)) refuse(cause);
      });
    }
  }

  void read_address() {
    std::string address;
    std::size_t port = 0;
    bool ssl = true;
    std::string& url = result_.client.base_url;
    set("address", address, without_comment);
    set("port", port, text::parse_count);
    set("ssl", ssl, text::parse_switch);
    set("base_url", url,
        [](const std::string& value) { return http::endpoint(without_comment(value)).url(); });
    if (!url.empty() && !address.empty()) refuse("set address or base_url, not both");
    if (url.empty()) {
      if (port == 0 || port > 65535) refuse("set base_url, or address and a port from 1 to 65535");
      if (address.find('/') != std::string::npos) {
        refuse("address must be a host alone; a URL belongs in base_url");
      }
      if (address.find(':') != std::string::npos && !address.starts_with('[')) address = '[' + address + ']';
      url = (ssl ? "https://" : "http://") + (address.empty() ? "localhost" : address) + ':' +
            std::to_string(port);
      checking("address", [&] { return http::endpoint(url); });
    }

    with("verify", [&](const std::string& value) {
      try {
        result_.client.verify = text::parse_switch(value);
      } catch (const error&) {
        result_.client.ca_file = directory_ / value;
      }
    });
  }

  void read_login() {
    client_config& config = result_.client;
    set("user", config.user, std::identity());
    if (config.user.empty()) refuse("user is not set");
    // A misspelt key would be sent as an empty password, and count towards a lockout.
    if (!unread_.contains("password")) refuse("password is not set; write password= for an empty one");
    bool encoded = false;
    set("decode_b64", encoded, text::parse_switch);
    set("password", config.password, [&](const std::string& value) {
      const auto password = encoded ? text::from_base64(value) : value;
      if (!password) refuse("not base64, though decode_b64 is on");
      return *password;
    });
    set("session_context", config.session_context, std::identity());
  }

  void read_transport() {
    client_config& config = result_.client;
    set("sessions", config.sessions, text::parse_count);
    set("timeout", config.timeout, text::parse_seconds);
    set("connect_timeout", config.connect_timeout, text::parse_seconds);
    set("login_timeout", config.login_timeout, text::parse_seconds);
    set("cleanup_timeout", config.cleanup_timeout, text::parse_seconds);
    set("async_requests_mode", config.async_requests_mode, text::parse_switch);
    set("compress_responses", config.compress_responses, text::parse_switch);
    set("remote_disconnect_max_retries", config.max_retries, text::parse_count);
    set("remote_disconnect_retry_delay", config.retry_delay, text::parse_seconds);
    set("remote_disconnect_max_delay", config.max_retry_delay, text::parse_seconds);
    with("re_connect_on_remote_disconnect", [&](const std::string& value) {
      if (!text::parse_switch(value)) config.max_retries = 0;
    });
  }

  text::ini_section unread_;
  std::filesystem::path directory_;
  std::vector<std::string> asked_;
  instance_config result_;
};

instance_config read_instance(const std::filesystem::path& file, std::string_view bytes,
                              std::string_view instance) {
  const auto sections = text::parse_ini(text::decode(bytes));
  std::vector<std::string> names;
  names.reserve(sections.size());
  for (const auto& section : sections) names.push_back(section.first);
  if (names.empty()) refuse("there is no [section] with a connection");

  const auto found = instance.empty() && names.size() == 1 ? sections.begin() : sections.find(instance);
  if (found == sections.end()) {
    refuse((instance.empty() ? "name an instance" : "there is no section " + text::quote(instance)) +
           "; the file has " + text::quote_all(names));
  }
  auto result = checking('[' + found->first + ']',
                         [&] { return section_reader(found->second, file.parent_path()).read(); });
  for (std::string& warning : result.warnings) warning.insert(0, file.string() + ": ");
  return result;
}

}  // namespace

instance_config read_config_ini(const std::filesystem::path& file, std::string_view instance) {
  const std::string bytes = os::read_small_file(file);
  return checking(file.string(), [&] { return read_instance(file, bytes, instance); });
}

}  // namespace tm1flow
