#include <tm1flow/config.hpp>

#include "support/files.hpp"

namespace tm1flow::test {
namespace {

using namespace std::chrono_literals;

const std::string login = "user=admin\npassword=apple\n";

struct ini_file {
  instance_config read(const std::string& text, const std::string& instance = {}) const {
    return read_config_ini(folder.write("config.ini", text), instance);
  }
  client_config with(const std::string& keys) const { return read("[prod]\n" + login + keys).client; }
  error refusal(const std::string& text, const std::string& instance = {}) const {
    return error_of([&] { read(text, instance); });
  }

  scratch_folder folder;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(config_ini_test, ini_file)

BOOST_AUTO_TEST_CASE(a_file_is_read_as_python_reads_it) {
  const instance_config found = read(
      "\xEF\xBB\xBF; comment\r\n[DEFAULT]\r\nUser : admin\r\nhost=tm1.example.com\r\n\r\n[dev]\r\nport=1\r\n"
      "[prod]\r\n  # comment\r\nADDRESS = %(host)s\r\nport = 8010\r\npassword = \"a;b#c=d:e%%\" "
      "\r\nnamespace=\r\n"
      "session_context=\r\n  night\r\ntimeout=1.5\r\nasync_requests_mode=False\r\n",
      "prod");
  BOOST_TEST(found.client.base_url == "https://tm1.example.com:8010");
  BOOST_TEST(found.client.user == "admin");
  BOOST_TEST(found.client.password == "\"a;b#c=d:e%\"");
  BOOST_TEST(found.client.session_context == "night");
  BOOST_TEST((found.client.timeout == 1500ms));
  BOOST_TEST(!found.client.async_requests_mode);
  BOOST_REQUIRE_EQUAL(found.warnings.size(), 1U);
  BOOST_TEST(mentions(found.warnings[0], "line 4: host has no effect"));
}

BOOST_AUTO_TEST_CASE(passwords_may_be_empty_encoded_or_hold_a_percent_sign) {
  const auto password = [&](const std::string& keys) {
    return read("[a]\nport=1\nuser=u\n" + keys).client.password;
  };
  BOOST_TEST(password("password=").empty());
  BOOST_TEST(password("password=50%off%(x)s") == "50%off%(x)s");
  BOOST_TEST(password("password=YXBwbGU=\ndecode_b64=True") == "apple");
  BOOST_TEST(password("password=YXBwbGU=") == "YXBwbGU=");
}

BOOST_AUTO_TEST_CASE(addresses_take_every_documented_form) {
  BOOST_TEST(with("address=\nport=8001\nssl=False").base_url == "http://localhost:8001");
  BOOST_TEST(with("address=::1\nport=8001").base_url == "https://[::1]:8001");
  BOOST_TEST(with("base_url=https://example.com/tm1/api/Planning Sample/").base_url ==
             "https://example.com/tm1/api/Planning%20Sample/api/v1/");
  BOOST_TEST(with("base_url=HTTP://example.com:81/api/v1").base_url == "http://example.com:81/api/v1/");
}

BOOST_AUTO_TEST_CASE(tls_is_on_and_verified_unless_turned_off) {
  BOOST_TEST(with("port=1").verify);
  BOOST_TEST(with("port=1\nssl=1").base_url.starts_with("https"));
  BOOST_TEST(!with("port=1\nverify=FALSE").verify);
  const client_config trusting = with("port=1\nverify=certs/ca.pem");
  BOOST_TEST(trusting.verify);
  BOOST_TEST(trusting.ca_file == folder / "certs/ca.pem");
}

BOOST_AUTO_TEST_CASE(mistakes_name_their_place_and_never_show_a_password) {
  const std::string good = "[prod]\nport=1\n" + login;
  const std::vector<std::pair<std::string, std::string>> cases{
      {good + "ssl=Ture", "config.ini: [prod]: line 5: ssl: expected true or false"},
      {good + "namespace=LDAP", "line 5: namespace: not supported"},
      {good + "integrated_login=True", "integrated_login: not supported"},
      {good + "decode_b64=True", "line 4: password: not base64"},
      {good + "password=apple", "line 5: the key 'password' is there twice"},
      {good + "apple", "line 5: expected key=value"},
      {good + "session_context=%(session_context)s", "refers to itself"},
      {good + "session_context=Z\xFCrich", "line 5: not valid UTF-8"},
      {good + "address=127.0.0.1  # checked", "line 5: address: a comment needs a line of its own"},
      {good + "address=127.0.0.1x", "address: expected an address"},
      {good + "base_url=http://localhost:80l0", "base_url: expected an address"},
      {good + "address=https://host", "belongs in base_url"},
      {good + "base_url=https://admin:apple@host", "must not hold credentials"},
      {good + "[dev]", "name an instance; the file has 'dev', 'prod'"},
      {"[prod]\nport=1\nuser=admin\npasword=apple", "password is not set"},
      {"[prod]\n" + login, "port"},
      {login, "line 1: expected a [section]"},
      {"", "no [section]"}};
  for (const auto& one : cases) {
    const error failure = refusal(one.first);
    BOOST_TEST(is_error(failure, errc::invalid_argument, one.second));
    BOOST_TEST(!mentions(failure.what(), "apple"));
  }
  BOOST_TEST(
      is_error(refusal(good, "Prod"), errc::invalid_argument, "no section 'Prod'; the file has 'prod'"));
  BOOST_TEST(read(good + "integrated_login=False").warnings.empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
