#include <algorithm>
#include <array>
#include <chrono>

#include "emulator/resources/operation.hpp"

namespace tm1flow::emulator::resources {
namespace {

using odata::collection;
using odata::entity;
using odata::entity_type;
using odata::key;
using std::string_view;

/// A user who is no admin sees only their own.
bool may_see(const scope& asking, const login& owner) {
  return asking.login.is_admin || asking.login.user == owner.user;
}

/// Version 11 has threads and version 12 has jobs.
template <bool AsThreads>
std::vector<activity_handle> activities(scope* asking,
                                        std::optional<std::uint64_t> session_id = std::nullopt) {
  if (asking->is_v11() != AsThreads) {
    throw refusal(404, in_quotes(AsThreads ? "Threads" : "Jobs") + " is not a resource of this version.");
  }
  std::vector<activity_handle> result;
  for (const activity& a : *asking->keep(asking->server->supervisor.activities())) {
    if (may_see(*asking, a.login) && session_id.value_or(a.login.session_id) == a.login.session_id) {
      result.push_back({asking, &a});
    }
  }
  return result;
}

std::vector<session_handle> sessions(scope* asking) {
  std::vector<session_handle> result;
  for (const login& open : *asking->keep(asking->server->supervisor.logins())) {
    if (may_see(*asking, open)) result.push_back({asking, &open});
  }
  return result;
}

std::uint64_t id_of(const activity_handle& h) {
  return h.activity->id;
}

std::uint64_t id_of(const session_handle& h) {
  return h.login->session_id;
}

template <class Handle>
std::optional<entity> with_id(const std::vector<Handle>& all, const key& k) {
  const auto found =
      std::ranges::find(all, k.single(), [](const Handle& h) { return std::to_string(id_of(h)); });
  return found == all.end() ? std::nullopt : std::optional(entity::of(*found));
}

template <bool AsThreads>
odata::navigation all_activities() {
  return odata::describe<root_handle>::keyed(
      AsThreads ? "Threads" : "Jobs", AsThreads ? thread_type : job_type,
      [](root_handle h) { return collection_from(activities<AsThreads>(h.scope), std::identity()); },
      [](root_handle h, const key& k) { return with_id(activities<AsThreads>(h.scope), k); });
}

template <bool AsThreads>
collection activities_of(session_handle h) {
  if (h.scope->is_v11() != AsThreads) return {};
  return collection_from(activities<AsThreads>(h.scope, h.login->session_id), std::identity());
}

std::string wait_time(activity_handle h) {
  return duration_text(h.activity->doing == activity::state::waiting ? h.activity->elapsed
                                                                     : std::chrono::seconds(0));
}

string_view state_name(activity_handle h, const std::array<string_view, 3>& names) {
  return names[static_cast<std::size_t>(h.activity->doing)];
}

odata::navigation session_of_activity() {
  return odata::describe<activity_handle>::one("Session", session_type, [](activity_handle h) {
    return entity::of(session_handle{h.scope, &h.activity->login});
  });
}

const entity_type& admin_group_type() {
  static const entity_type type{
      "Group",
      {odata::describe<session_handle>::field("Name", [](session_handle) { return string_view("ADMIN"); })}};
  return type;
}

http::response close_session(call& c) {
  const std::uint64_t id = id_of(c.subject.as<session_handle>());
  http::header_list expired_cookie = c.server.supervisor.log_out(id);
  return {204, id == c.caller.login.session_id ? std::move(expired_cookie) : http::header_list()};
}

http::response cancel(call& c) {
  c.server.supervisor.cancel(id_of(c.subject.as<activity_handle>()));
  return {};
}

constexpr operation operations[] = {{"POST", session_type, "tm1.Close", close_session},
                                    {"POST", thread_type, "tm1.CancelOperation", cancel},
                                    {"POST", job_type, "tm1.Cancel", cancel}};

}  // namespace

std::string duration_text(std::chrono::seconds length) {
  const auto two_digits = [](std::int64_t n) { return (n < 10 ? "0" : "") + std::to_string(n); };
  const std::int64_t s = length.count();
  return 'P' + std::to_string(s / 86400) + "DT" + two_digits(s / 3600 % 24) + 'H' + two_digits(s / 60 % 60) +
         'M' + two_digits(s % 60) + 'S';
}

const entity_type& user_type() {
  using handle = session_handle;
  using d = odata::describe<handle>;
  static const entity_type type{
      "User",
      {d::field("Name", [](handle h) { return string_view(h.login->user); }),
       d::field("FriendlyName", [](handle h) { return string_view(h.login->user); }),
       d::field("Type",
                [](handle h) {
                  return h.login->is_admin ? odata::enumerator{3, "Admin"} : odata::enumerator{0, "User"};
                }),
       d::field("Enabled", [](handle) { return true; })},
      {d::many("Groups", admin_group_type, [](handle h) {
        return collection_of(h.login->is_admin ? 1 : 0, [h](std::uint64_t) { return h; });
      })}};
  return type;
}

const entity_type& session_type() {
  using handle = session_handle;
  using d = odata::describe<handle>;
  static const entity_type type{
      "Session",
      {d::field("ID", [](handle h) { return h.login->session_id; }),
       d::field("Context", [](handle h) { return string_view(h.login->context); }),
       d::field("Active", [](handle) { return true; })},
      {d::one("User", user_type, [](handle h) { return entity::of(h); }),
       d::many("Threads", thread_type, [](handle h) { return activities_of<true>(h); }),
       d::many("Jobs", job_type, [](handle h) { return activities_of<false>(h); })}};
  return type;
}

const entity_type& thread_type() {
  using handle = activity_handle;
  using d = odata::describe<handle>;
  constexpr auto no_locks = [](handle) { return 0U; };
  static const entity_type type{
      "Thread",
      {d::field("ID", [](handle h) { return h.activity->id; }),
       d::field("Type", [](handle) { return string_view("User"); }),
       d::field("Name", [](handle h) { return string_view(h.activity->login.user); }),
       d::field("Context", [](handle h) { return string_view(h.activity->login.context); }),
       d::field("State", [](handle h) { return state_name(h, {"Run", "Wait", "Rollback"}); }),
       d::field("Function", [](handle h) { return string_view(h.activity->function); }),
       d::field("ObjectType",
                [](handle h) { return string_view(h.activity->object.empty() ? "" : "Process"); }),
       d::field("ObjectName", [](handle h) { return string_view(h.activity->object); }),
       d::field("RLocks", no_locks), d::field("IXLocks", no_locks), d::field("WLocks", no_locks),
       d::field("ElapsedTime", [](handle h) { return duration_text(h.activity->elapsed); }),
       d::field("WaitTime", [](handle h) { return wait_time(h); }),
       d::field("Info", [](handle) { return string_view(); })},
      {session_of_activity()}};
  return type;
}

const entity_type& job_type() {
  using handle = activity_handle;
  using d = odata::describe<handle>;
  static const entity_type type{
      "Job",
      {d::field("ID", [](handle h) { return std::to_string(h.activity->id); }),
       d::field("Description", [](handle h) { return string_view(h.activity->function); }),
       d::field("State", [](handle h) { return state_name(h, {"Running", "Waiting", "Canceling"}); }),
       d::field("ElapsedTime", [](handle h) { return duration_text(h.activity->elapsed); }),
       d::field("WaitTime", [](handle h) { return wait_time(h); })},
      {session_of_activity(), d::many("WaitingOn", job_type, [](handle) { return collection(); })}};
  return type;
}

std::vector<odata::navigation> session_navigations() {
  using d = odata::describe<root_handle>;
  constexpr auto own = [](root_handle h) { return entity::of(session_handle{h.scope, &h.scope->login}); };
  return {d::one("ActiveSession", session_type, own), d::one("ActiveUser", user_type, own),
          d::keyed(
              "Sessions", session_type,
              [](root_handle h) { return collection_from(sessions(h.scope), std::identity()); },
              [](root_handle h, const key& k) { return with_id(sessions(h.scope), k); }),
          all_activities<true>(), all_activities<false>()};
}

std::span<const operation> session_operations() {
  return operations;
}

}  // namespace tm1flow::emulator::resources
