#include "text/escape.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "text/names.hpp"

namespace tm1flow::text {
namespace {

std::string percent_encoded(char c) {
  return boost::urls::encode(std::string_view(&c, 1), boost::urls::grammar::lut_chars(""));
}

bool is_windows_device(std::string_view name) {
  const std::string stem = fold(name.substr(0, name.find('.')));
  const bool port = stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")) &&
                    stem.back() >= '0' && stem.back() <= '9';
  return port || stem == "con" || stem == "prn" || stem == "aux" || stem == "nul";
}

}  // namespace

std::string doubled(std::string_view text, char mark) {
  std::string escaped;
  for (const char c : text) escaped.append(c == mark ? 2 : 1, c);
  return escaped;
}

std::string mdx_name(std::string_view name) {
  return '[' + doubled(name, ']') + ']';
}

std::string odata_key(std::string_view name) {
  return "('" + boost::urls::encode(doubled(name, '\''), boost::urls::unreserved_chars + '\'') + "')";
}

std::string ti_string(std::string_view text) {
  std::string expression = "'";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ') {
      expression += "' | Char(" + std::to_string(int{c}) + ") | '";
    } else {
      expression.append(c == '\'' ? 2 : 1, c);
    }
  }
  return expression + '\'';
}

std::string url_value(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

std::string file_name_part(std::string_view name) {
  std::string part;
  for (const char c : name) {
    const bool control = static_cast<unsigned char>(c) < ' ';
    if (control || std::string_view("<>:\"/\\|?*%").find(c) != std::string_view::npos) {
      part += percent_encoded(c);
    } else {
      part += c;
    }
  }
  return part;
}

std::string safe_file_name(std::string name) {
  if (name.ends_with('.') || name.ends_with(' ')) {
    name.replace(name.size() - 1, 1, percent_encoded(name.back()));
  }
  // A hidden file would be missed by `*.csv`.
  if (name.starts_with('.') || is_windows_device(name)) name.replace(0, 1, percent_encoded(name.front()));
  return name;
}

}  // namespace tm1flow::text
