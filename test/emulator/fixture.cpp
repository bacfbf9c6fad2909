#include "emulator/fixture.hpp"

#include <stdexcept>
#include <thread>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "text/base64.hpp"
#include "text/numbers.hpp"

namespace tm1flow::emulator::testing {
namespace {

namespace json = boost::json;

template <class Items, class Show>
std::string joined(const Items& items, const char* separator, Show show) {
  std::string result;
  const char* before = "";
  for (const auto& item : items) result.append(std::exchange(before, separator)).append(show(item));
  return result;
}

std::string plain(const json::value& value) {
  if (value.is_double()) return text::number_text(value.as_double());
  return value.is_string() ? std::string(value.as_string()) : json::serialize(value);
}

std::string tuples_of(const json::value& axis, const std::string& property) {
  return joined(axis.at("Tuples").as_array(), " ", [&](const json::value& tuple) {
    return joined(tuple.at("Members").as_array(), ",",
                  [&](const json::value& m) { return plain(m.at(property)); });
  });
}

reply accepted(reply source) {
  if (source.status >= 300) throw std::runtime_error(outcome(source));
  return source;
}

std::string bind_for(const std::string& part) {
  const std::size_t first = part.find(':');
  const std::size_t last = part.rfind(':');
  const std::string dimension = part.substr(0, first);
  const std::string hierarchy = first == last ? dimension : part.substr(first + 1, last - first - 1);
  return "\"Dimensions('" + dimension + "')/Hierarchies('" + hierarchy + "')/Elements('" +
         part.substr(last + 1) + "')\"";
}

}  // namespace

std::string credentials(const std::string& user, const std::string& password) {
  return "Authorization: Basic " + text::to_base64(user + ":" + password) + "\r\n";
}

std::string cookie_from(const reply& source) {
  const std::string set = source.header("Set-Cookie");
  return "Cookie: " + set.substr(0, set.find(';')) + "\r\n";
}

std::string request_text(const std::string& method, const std::string& path, const std::string& headers,
                         const std::string& body) {
  const std::string target = joined(path, "", [](char c) { return c == ' ' ? "%20" : std::string(1, c); });
  return method + " /api/v1/" + target +
         " HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + std::to_string(body.size()) + "\r\n" + headers +
         "\r\n" + body;
}

std::string mdx_body(std::string_view mdx) {
  return R"({"MDX":)" + json_text(mdx) + "}";
}

std::string json_at(const reply& source, const std::string& pointer) {
  return plain(json::parse(source.body).at_pointer(pointer));
}

std::string json_list(const reply& source, const std::string& pointer, const std::string& inner) {
  const json::value whole = json::parse(accepted(source).body);
  return joined(whole.at_pointer(pointer).as_array(), " ",
                [&](const json::value& item) { return plain(item.at_pointer(inner)); });
}

std::string outcome(const reply& source) {
  const bool has_message = source.body.starts_with(R"({"error")");
  return std::to_string(source.status) + (has_message ? " " + json_at(source, "/error/message") : "");
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

void wait_until(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("waited in vain");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

test_client::test_client(const server& target, const std::string& login) : connection(target) {
  cookie = cookie_from(accepted(send("GET", "ActiveSession", "", login)));
}

reply test_client::send(const std::string& method, const std::string& path, const std::string& body,
                        const std::string& headers) {
  connection.write(request_text(method, path, cookie + json_type + headers, body));
  return connection.read_reply();
}

void test_client::create(const std::string& path, const std::string& body) {
  accepted(post(path, body));
}

std::string test_client::values(std::string_view mdx, const std::string& property) {
  return json_list(query(mdx, "?$expand=Cells($select=Value,Updateable," + property + ")"), "/Cells",
                   "/" + property);
}

std::string test_client::axes(std::string_view mdx) {
  const json::value whole =
      json::parse(accepted(query(mdx, "?$expand=Axes($expand=Tuples($expand=Members($select=Name)))")).body);
  return joined(whole.at("Axes").as_array(), " | ",
                [](const json::value& axis) { return tuples_of(axis, "Name"); });
}

std::string test_client::set(std::string_view expression, const std::string& property) {
  const reply result = post("ExecuteMDXSetExpression?$expand=Tuples($expand=Members)", mdx_body(expression));
  return tuples_of(json::parse(accepted(result).body), property);
}

std::string test_client::run(const std::string& prolog, const std::string& more) {
  const reply result = accepted(
      post("ExecuteProcessWithReturn?$expand=*", R"({"Process":)" + process("", prolog, more) + "}"));
  const bool has_log = json_at(result, "/ErrorLogFile") != "null";
  last_log =
      has_log ? get("ErrorLogFiles('" + json_at(result, "/ErrorLogFile/Filename") + "')/Content").body : "";
  return json_at(result, "/ProcessExecuteStatusCode");
}

void test_client::upload(const std::string& name, const std::string& content, const std::string& folder) {
  create("Contents('" + folder + "')/Contents",
         R"({"@odata.type":"#ibm.tm1.api.v1.Document","Name":)" + json_text(name) + "}");
  accepted(send("PUT", "Contents('" + folder + "')/Contents('" + name + "')/Content", content));
}

std::string json_text(std::string_view text) {
  return json::serialize(json::string_view(text));
}

std::string process(const std::string& name, const std::string& prolog, const std::string& more) {
  return R"({"Name":)" + json_text(name) + R"(,"PrologProcedure":)" + json_text(prolog) +
         (more.empty() ? "}" : "," + more + "}");
}

std::string update(const std::vector<std::string>& tuple, const std::string& value) {
  return R"({"Tuple@odata.bind":[)" + joined(tuple, ",", bind_for) +
         (value.empty() ? "]}" : R"(],"Value":)" + value + "}");
}

std::string updates(const std::vector<std::string>& items) {
  return R"({"Updates":[)" + joined(items, ",", std::identity()) + "]}";
}

small_model::small_model(const options& settings) : tm1(settings), client(tm1) {
  client.create("Dimensions", R"({"Name":"Region","Hierarchies":[
    {"Name":"Region",
     "Elements":[{"Name":"All","Type":"Consolidated"},{"Name":"North","Type":"Consolidated"},
                 {"Name":"South","Type":"Consolidated"},{"Name":"Oslo"},{"Name":"Bergen"},{"Name":"Rome"}],
     "Edges":[{"ParentName":"All","ComponentName":"North"},{"ParentName":"All","ComponentName":"South"},
              {"ParentName":"North","ComponentName":"Oslo"},{"ParentName":"North","ComponentName":"Bergen"},
              {"ParentName":"South","ComponentName":"Rome"},
              {"ParentName":"South","ComponentName":"Oslo","Weight":-1}]},
    {"Name":"Size",
     "Elements":[{"Name":"Big"},{"Name":"Small"},{"Name":"Oslo"},{"Name":"Bergen"},{"Name":"Rome"}],
     "Edges":[{"ParentName":"Big","ComponentName":"Oslo"},{"ParentName":"Big","ComponentName":"Rome"},
              {"ParentName":"Small","ComponentName":"Bergen"}]}]})");
  client.create("Dimensions('Region')/Hierarchies('Region')/ElementAttributes",
                R"({"Name":"Old Name","Type":"Alias"})");
  client.create("Cubes('}ElementAttributes_Region')/tm1.UpdateCells",
                updates({update({"Region:Oslo", "}ElementAttributes_Region:Old Name"}, R"("Christiania")")}));
  tm1.add_dimension("Month", {"Jan", "Feb", "Mar"});
  client.create("Dimensions", R"({"Name":"M","Hierarchies":[{"Name":"M","Elements":[
    {"Name":"Amount","Type":"Numeric"},{"Name":"Count","Type":"Numeric"},{"Name":"Note","Type":"String"}]}]})");
  tm1.add_cube("C", {"Region", "Month", "M"});
  client.create("Cubes('C')/tm1.UpdateCells",
                updates({update({"Region:Oslo", "Month:Jan", "M:Amount"}, "1"),
                         update({"Region:Bergen", "Month:Jan", "M:Amount"}, "2"),
                         update({"Region:Rome", "Month:Jan", "M:Amount"}, "4"),
                         update({"Region:Size:Rome", "Month:Feb", "M:Amount"}, "8"),
                         update({"Region:North", "Month:Mar", "M:Note"}, R"("cold")")}));
}

void add_grid(server& target, unsigned rows, unsigned columns) {
  for (const auto& [name, size] : {std::pair{"Row", rows}, std::pair{"Column", columns}}) {
    std::vector<std::string> leaves(size);
    for (unsigned i = 0; i < size; ++i) leaves[i] = name + std::to_string(i);
    target.add_dimension(name, leaves);
  }
  target.add_cube("Grid", {"Row", "Column"});
  target.fill_cube("Grid", [columns](auto at) { return at[0] * columns + at[1] + 1.0; });
}

}  // namespace tm1flow::emulator::testing
