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

sessions::sessions(const options& settings) : settings_(settings) {
  set_user("admin", "apple", true);
}

void sessions::set_user(const std::string& name, const std::string& password, bool admin) {
  const std::lock_guard lock(mutex_);
  users_[text::fold(name)] = {name, password, admin};
}

const sessions::user* sessions::authenticate(std::string_view authorization) {
  constexpr std::string_view scheme = "Basic ";
  if (!text::same_name(authorization.substr(0, scheme.size()), scheme) ||
      authorization.size() <= scheme.size()) {
    return nullptr;
  }
  const auto credentials = text::from_base64(authorization.substr(scheme.size()));
  const std::size_t colon = credentials ? credentials->find(':') : std::string::npos;
  if (colon == std::string::npos) return nullptr;
  const auto found = users_.find(text::fold(credentials->substr(0, colon)));
  if (found == users_.end()) return nullptr;
  user& who = found->second;
  if (settings_.max_login_attempts != 0 && who.wrong_passwords >= settings_.max_login_attempts) {
    return nullptr;
  }
  who.wrong_passwords = who.password == credentials->substr(colon + 1) ? 0 : who.wrong_passwords + 1;
  return who.wrong_passwords == 0 ? &who : nullptr;
}

std::shared_ptr<resources::session> sessions::use(const open_session& open) {
  ++open.used->requests;
  return {open.session.get(), [kept = open](const resources::session*) mutable {
            kept.used->last = clock::now();
            --kept.used->requests;
            // This function lives as long as any weak pointer, and the session's async results hold some.
            kept.session.reset();
          }};
}

bool sessions::has_timed_out(const open_session& open) const {
  return settings_.session_timeout.count() != 0 && open.used->requests == 0 &&
         clock::now() - open.used->last.load() >= settings_.session_timeout;
}

const sessions::open_session* sessions::find(const std::string& cookie) const {
  const auto found = open_.find(cookie);
  return found == open_.end() || has_timed_out(found->second) ? nullptr : &found->second;
}

void sessions::close_if(const std::function<bool(const open_session&)>& ends) {
  std::erase_if(open_, [&](const auto& entry) {
    if (!ends(entry.second)) return false;
    if (entry.second.session) release(*entry.second.session);
    return true;
  });
}

void sessions::close_idle() {
  close_if([this](const open_session& open) { return has_timed_out(open); });
  sweep_at_ = open_.size() * 2 + 64;
}

bool sessions::arrive(const http::request& source) {
  if (!source.header("Authorization")) return false;
  const std::lock_guard lock(mutex_);
  const open_session* known = find(cookie_of(source));
  if (known != nullptr && known->session) return false;
  most_running_logins_ = std::max(most_running_logins_, ++running_logins_);
  return true;
}

sessions::admission sessions::admit(const http::request& source, bool arrived_as_login) {
  std::string cookie = cookie_of(source);
  const std::lock_guard lock(mutex_);
  if (arrived_as_login) --running_logins_;
  if (open_.size() >= sweep_at_) close_idle();
  const open_session* known = find(cookie);
  if (known != nullptr && known->session) return {use(*known), {}};

  const auto authorization = source.header("Authorization");
  const bool has_room = settings_.max_logins == 0 || logins_ < settings_.max_logins;
  const user* who = authorization && has_room ? authenticate(*authorization) : nullptr;
  admission result;
  // Only a login that takes over an anonymous session sets no cookie.
  if (who == nullptr || known == nullptr) {
    cookie = new_token();
    result.headers.push_back(set_cookie(cookie));
  }
  open_session& opened = open_[cookie] = {};
  if (who != nullptr) {
    opened.session = std::make_shared<resources::session>();
    opened.session->login = {++logins_, who->name, who->is_admin};
    result.session = use(opened);
  } else {
    if (authorization) ++failed_logins_;
    result.headers.emplace_back("WWW-Authenticate", R"(Basic realm="TM1")");
  }
  return result;
}

http::header_list sessions::close(std::uint64_t session_id) {
  const std::lock_guard lock(mutex_);
  close_if(
      [&](const open_session& open) { return open.session && open.session->login.session_id == session_id; });
  return {set_cookie("", "; Max-Age=0")};
}

void sessions::close_all() {
  const std::lock_guard lock(mutex_);
  close_if([](const open_session&) { return true; });
}

std::vector<resources::login> sessions::logins() {
  const std::lock_guard lock(mutex_);
  close_idle();
  std::vector<resources::login> result;
  for (const auto& [cookie, open] : open_) {
    if (open.session) result.push_back(open.session->current_login());
  }
  std::ranges::sort(result, {}, &resources::login::session_id);
  return result;
}

void sessions::add_counts(counts& totals) {
  const std::lock_guard lock(mutex_);
  close_idle();
  totals.logins = logins_;
  totals.failed_logins = failed_logins_;
  totals.most_running_logins = most_running_logins_;
  for (const auto& [cookie, open] : open_) {
    if (!open.session) continue;
    ++totals.logged_in_sessions;
    totals.cellsets += open.session->cellsets.size();
    totals.member_sets += open.session->member_sets.size();
    totals.async_results += open.session->async_results.size();
  }
}

}  // namespace tm1flow::emulator::service
