#include "rest/cellset_parser.hpp"

#include <algorithm>
#include <limits>

#include <boost/json/basic_parser_impl.hpp>

#include <tm1flow/error.hpp>

#include "rest/cellset_events.hpp"
#include "rest/plain_spelling.hpp"
#include "text/wording.hpp"

namespace tm1flow::rest {
namespace json = boost::json;
namespace {

/// Boost.JSON's handler: joins split tokens, and passes numbers on as text, since Boost misrounds some of
/// them.
class token_joiner {
 public:
  static constexpr std::size_t max_object_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_array_size = max_object_size;
  static constexpr std::size_t max_key_size = 64 << 10;
  static constexpr std::size_t max_string_size = 64 << 20;

  explicit token_joiner(const query_options& options) : events(options) {}

  using failure = json::error_code;
  using view = json::string_view;

  bool on_document_begin(failure&) { return true; }
  bool on_document_end(failure&) { return true; }
  bool on_comment_part(view, failure&) { return true; }
  bool on_comment(view, failure&) { return true; }

  bool on_object_begin(failure&) { return events.on_open(false), true; }
  bool on_array_begin(failure&) { return events.on_open(true), true; }
  bool on_object_end(std::size_t, failure&) { return events.on_close(), true; }
  bool on_array_end(std::size_t, failure&) { return events.on_close(), true; }

  bool on_key_part(view part, std::size_t, failure&) { return keep(part); }
  bool on_string_part(view part, std::size_t, failure&) { return keep(part); }
  bool on_number_part(view part, failure&) { return keep(part); }

  bool on_key(view last, std::size_t, failure&) { return pass<&cellset_events::on_key>(last); }
  bool on_string(view last, std::size_t, failure&) { return pass<&cellset_events::on_string>(last); }
  bool on_int64(std::int64_t, view last, failure&) { return pass<&cellset_events::on_number>(last); }
  bool on_uint64(std::uint64_t, view last, failure&) { return pass<&cellset_events::on_number>(last); }
  bool on_double(double, view last, failure&) { return pass<&cellset_events::on_number>(last); }
  bool on_bool(bool, failure&) const { return events.on_scalar(), true; }
  bool on_null(failure&) { return events.on_scalar(), events.on_null(), true; }

  cellset_events events;

 private:
  bool keep(view part) {
    events.on_scalar();
    parts_ += part;
    if (parts_.size() > max_string_size) malformed_cellset("a value is longer than 64 MB");
    return true;
  }

  template <void (cellset_events::*Event)(std::string_view)>
  bool pass(view last) {
    events.on_scalar();
    if (parts_.empty()) {
      (events.*Event)(last);
    } else {
      (events.*Event)(parts_ += last);
      parts_.clear();
    }
    return true;
  }

  std::string parts_;
};

}  // namespace

class cellset_parser::impl {
 public:
  explicit impl(const query_options& options) : parser(json::parse_options(), options) {}

  cellset_events& events() { return parser.handler().events; }

  // The parser is stopped wherever a cell or tuple may begin. Whole ones with their commas can be hidden from
  // it there, since it is in the same state after them as before.
  void write(std::string_view json) {
    cellset_events& state = events();
    while (!json.empty()) {
      const std::string_view stop = state.in_cells() ? "}" : state.in_tuples() ? "]}" : ":[";
      std::size_t length = std::min(json.find(stop), json.size()) + stop.size();
      if (length < json.size() && json[length] == ',') ++length;
      const std::string_view part = json.substr(0, length);
      parse(part);
      json.remove_prefix(part.size());
      if (part.back() != ',' && part.back() != '[') continue;
      if (state.between_cells()) read_plain_cells(json, state.cells);
      if (state.between_tuples()) read_plain_tuples(json, state.shape.axes.back());
    }
  }

  json::basic_parser<token_joiner> parser;

 private:
  void parse(std::string_view json) {
    json::error_code failure;
    if (!parser.done()) json.remove_prefix(parser.write_some(true, json.data(), json.size(), failure));
    if (failure) malformed_cellset("it is not JSON (" + failure.message() + ')');
    if (!text::trim(json).empty()) malformed_cellset("something follows its end");
  }
};

cellset_parser::cellset_parser(const query_options& options) : impl_(std::make_unique<impl>(options)) {}
cellset_parser::~cellset_parser() = default;

void cellset_parser::expect_only_cells() {
  impl_->events().skip_shape();
}

void cellset_parser::write(std::string_view json) {
  impl_->write(json);
}

void cellset_parser::finish() {
  if (!impl_->parser.done()) throw error(errc::connection_lost, "the reply was cut short");
  if (!has_shape() || !impl_->events().has_cells) malformed_cellset("it lacks its cube, axes or cells");
}

cellset_shape& cellset_parser::shape() {
  return impl_->events().shape;
}

bool cellset_parser::has_shape() const {
  return impl_->events().has_shape();
}

raw_cells& cellset_parser::cells() {
  return impl_->events().cells;
}

bool cellset_parser::missed_cells() const {
  return impl_->events().missed_cells;
}

void cellset_parser::restart() {
  impl_->parser.reset();
  impl_->events().has_cells = false;
}

}  // namespace tm1flow::rest
