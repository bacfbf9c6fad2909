#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <random>
#include <utility>

#include "emulator/common/refusal.hpp"
#include "emulator/ti/functions.hpp"
#include "emulator/ti/machine.hpp"
#include "emulator/ti/numbers.hpp"

namespace tm1flow::emulator::ti {
namespace {

using days = std::chrono::duration<double, std::chrono::days::period>;

/// Where serial dates start.
constexpr std::chrono::sys_days first_day = std::chrono::year(1960) / 1 / 1;

separators server_marks(const call& c) {
  return c.state.host.settings.decimal_comma ? separators{",", "."} : separators{".", ","};
}

double converted(std::string_view text, const separators& marks, bool exact) {
  if (const auto number = read_number(text, marks, exact)) return *number;
  throw minor_error("Cannot convert " + in_quotes(text) + " to a real number");
}

/// Passes over any character that cannot be part of a number.
double numbr(const call& c) {
  std::string kept(c.text(0));
  std::erase_if(kept, [](char next) {
    return std::string_view("0123456789+-.Ee").find(next) == std::string_view::npos;
  });
  return read_number(kept, {".", ""}).value_or(0);
}

double str(const call& c) {
  char digits[400];
  const int decimals = static_cast<int>(std::min<std::size_t>(c.count(2), 30));
  const std::string_view plain(
      digits, std::to_chars(digits, std::end(digits), c.number(0), std::chars_format::fixed, decimals).ptr);
  const std::size_t width = std::clamp(c.count(1), plain.size(), sizeof(digits));
  return c.give(std::string(width - plain.size(), ' ').append(plain));
}

/// Where the character at a position from 1 starts.
std::size_t offset_at(std::string_view text, std::size_t position) {
  return byte_offset(text, std::max<std::size_t>(position, 1) - 1);
}

double subst(const call& c) {
  const std::string_view whole = c.text(0);
  const std::string_view rest = whole.substr(offset_at(whole, c.count(1)));
  return c.give(rest.substr(0, byte_offset(rest, c.count(2))));
}

double delet(const call& c) {
  std::string result(c.text(0));
  const std::size_t start = offset_at(result, c.count(1));
  return c.give(result.erase(start, byte_offset(std::string_view(result).substr(start), c.count(2))));
}

double insrt(const call& c) {
  std::string result(c.text(1));
  return c.give(result.insert(offset_at(result, c.count(2)), c.text(0)));
}

double trim(const call& c) {
  std::string_view text = c.text(0);
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return c.give(text.substr(0, text.find_last_not_of(' ') + 1));
}

double character(const call& c) {
  return c.give(character_for(static_cast<char32_t>(std::min<std::size_t>(c.count(0), 0x10FFFF))));
}

double code(const call& c) {
  const std::string_view text = c.text(0);
  return code_of(text.substr(offset_at(text, c.count(1))));
}

double time_text(const call& c) {
  using namespace std::chrono;
  const auto moment = first_day + round<seconds>(ti::days(std::min(std::max(0.0, c.number(0)), 1e6)));
  const year_month_day date = floor<std::chrono::days>(moment);
  const hh_mm_ss time(moment - sys_days(date));
  const std::pair<char, long> parts[] = {{'Y', static_cast<int>(date.year())},
                                         {'y', static_cast<int>(date.year()) % 100},
                                         {'m', static_cast<unsigned>(date.month())},
                                         {'d', static_cast<unsigned>(date.day())},
                                         {'h', time.hours().count()},
                                         {'i', time.minutes().count()},
                                         {'s', time.seconds().count()}};
  std::string result(c.text(1));
  for (std::size_t i = result.find('\\'); i != std::string::npos; i = result.find('\\', i)) {
    const auto* part = std::ranges::find(parts, result[i + 1], &std::pair<char, long>::first);
    if (part == std::end(parts)) throw not_implemented("The TimSt format " + in_quotes(c.text(1)));
    result.replace(i, 2, (part->second < 10 ? "0" : "") + std::to_string(part->second));
  }
  return c.give(result);
}

double random_number(const call& /*c*/) {
  thread_local std::mt19937 engine{std::random_device()()};
  return std::uniform_real_distribution<double>()(engine);
}

double modulo(const call& c) {
  const double value = c.number(0);
  const double divisor = c.number(1);
  if (divisor == 0) throw bad_request("Division by zero");
  return value - divisor * std::floor(value / divisor);
}

using args = const call&;

constexpr builtin functions[] = {
    {"abs", "n:n", [](args c) { return std::abs(c.number(0)); }},
    {"char", "s:n", character},
    {"charw", "s:n", character},
    {"code", "n:sn", code},
    {"codew", "n:sn", code},
    {"cos", "n:n", [](args c) { return std::cos(c.number(0)); }},
    {"delet", "s:snn", delet},
    {"insrt", "s:ssn", insrt},
    {"int", "n:n", [](args c) { return std::floor(c.number(0)); }},
    {"isund", "n:n", [](args c) { return std::isnan(c.number(0)) ? 1.0 : 0.0; }},
    {"ln", "n:n", [](args c) { return std::log(c.number(0)); }},
    {"long", "n:s", [](args c) { return static_cast<double>(character_count(c.text(0))); }},
    {"lower", "s:s", [](args c) { return c.give(lower_case(c.text(0))); }},
    {"max", "n:nn", [](args c) { return std::max(c.number(0), c.number(1)); }},
    {"min", "n:nn", [](args c) { return std::min(c.number(0), c.number(1)); }},
    {"mod", "n:nn", modulo},
    {"now", "n:", [](args) { return days(std::chrono::system_clock::now() - first_day).count(); }},
    {"numbertostring", "s:n",
     [](args c) { return c.give(number_text(c.number(0), server_marks(c).decimal)); }},
    {"numbr", "n:s", numbr},
    {"rand", "n:", random_number},
    {"round", "n:n", [](args c) { return std::floor(c.number(0) + 0.5); }},
    {"scan", "n:ss", [](args c) { return static_cast<double>(position_of(c.text(0), c.text(1))); }},
    {"sin", "n:n", [](args c) { return std::sin(c.number(0)); }},
    {"str", "s:nnn", str},
    {"stringtonumber", "n:s", [](args c) { return converted(c.text(0), server_marks(c), true); }},
    {"stringtonumberex", "n:sss",
     [](args c) {
       return converted(c.text(0), {c.text(1), c.text(2)}, c.state.host.settings.exact_string_to_number_ex);
     }},
    {"subst", "s:snn", subst},
    {"timst", "s:ns?n", time_text},
    {"trim", "s:s", trim},
    {"upper", "s:s", [](args c) { return c.give(upper_case(c.text(0))); }}};

}  // namespace

std::span<const builtin> value_functions() {
  return functions;
}

}  // namespace tm1flow::emulator::ti
