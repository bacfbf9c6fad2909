#include "emulator/service/sessions.hpp"

#include <algorithm>

#include "emulator/common/token.hpp"
#include "text/base64.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::service {
namespace {

constexpr const char* cookie_name = "TM1SessionId";

std::string cookie_of(const http::request& source) {
  return std::string(source.header_item("Cookie", cookie_name).value_or(""));
}

std::pair<std::string, std::string> set_cookie(const std::string& value, const char* extra = "") {
  return {"Set-Cookie", std::string(cookie_name) + "=" + value + "; Path=/api/; HttpOnly" + extra};
}

void release(resources::session& ended) {
  ended.cellsets.close();
  ended.member_sets.close();
  ended.async_results.close();
}

}  // namespace

sessions::sessions(std::size_t max_logins) : max_logins_(max_logins) {
  set_user("admin", "apple", true);
}

void sessions::set_user(const std::string& name, const std::string& password, bool admin) {
  const std::lock_guard lock(mutex_);
  users_[text::fold(name)] = {name, password, admin};
}

const sessions::user* sessions::authenticate(std::string_view authorization) const {
  constexpr std::string_view scheme = "Basic ";
  if (!text::same_name(authorization.substr(0, scheme.size()), scheme) ||
      authorization.size() <= scheme.size()) {
    return nullptr;
  }
  const auto credentials = text::from_base64(authorization.substr(scheme.size()));
  const std::size_t colon = credentials ? credentials->find(':') : std::string::npos;
  if (colon == std::string::npos) return nullptr;
  const auto found = users_.find(text::fold(credentials->substr(0, colon)));
  return found != users_.end() && found->second.password == credentials->substr(colon + 1) ? &found->second
                                                                                           : nullptr;
}

bool sessions::arrive(const http::request& source) {
  if (!source.header("Authorization")) return false;
  const std::lock_guard lock(mutex_);
  const auto known = open_.find(cookie_of(source));
  if (known != open_.end() && known->second) return false;
  most_running_logins_ = std::max(most_running_logins_, ++running_logins_);
  return true;
}

sessions::admission sessions::admit(const http::request& source, bool arrived_as_login) {
  std::string cookie = cookie_of(source);
  const std::lock_guard lock(mutex_);
  if (arrived_as_login) --running_logins_;
  const auto known = open_.find(cookie);
  if (known != open_.end() && known->second) return {known->second, {}};

  const auto authorization = source.header("Authorization");
  const bool has_room = max_logins_ == 0 || logins_ < max_logins_;
  const user* who = authorization && has_room ? authenticate(*authorization) : nullptr;
  admission result;
  // Only a login that takes over an anonymous session sets no cookie.
  if (who == nullptr || known == open_.end()) {
    cookie = new_token();
    result.headers.push_back(set_cookie(cookie));
  }
  if (who != nullptr) {
    result.session = std::make_shared<resources::session>();
    result.session->cookie = cookie;
    result.session->login = {++logins_, who->name, who->is_admin};
  } else {
    if (authorization) ++failed_logins_;
    result.headers.emplace_back("WWW-Authenticate", R"(Basic realm="TM1")");
  }
  open_[cookie] = result.session;
  return result;
}

http::header_list sessions::close(resources::session& ended) {
  const std::lock_guard lock(mutex_);
  release(ended);
  open_.erase(ended.cookie);
  return {set_cookie("", "; Max-Age=0")};
}

void sessions::close_all() {
  const std::lock_guard lock(mutex_);
  for (const auto& entry : open_) {
    if (entry.second) release(*entry.second);
  }
  open_.clear();
}

void sessions::add_counts(counts& totals) const {
  const std::lock_guard lock(mutex_);
  totals.logins = logins_;
  totals.failed_logins = failed_logins_;
  totals.most_running_logins = most_running_logins_;
  for (const auto& [cookie, session] : open_) {
    if (!session) continue;
    ++totals.logged_in_sessions;
    totals.cellsets += session->cellsets.size();
    totals.member_sets += session->member_sets.size();
    totals.async_results += session->async_results.size();
  }
}

}  // namespace tm1flow::emulator::service
