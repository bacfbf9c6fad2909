#include "rest/cellset_events.hpp"

#include <array>
#include <utility>

#include <tm1flow/error.hpp>

#include "text/numbers.hpp"

namespace tm1flow::rest {
namespace {

// TM1 allows 256 dimensions.
constexpr std::size_t max_hierarchies = 1024;

std::uint64_t whole_number(std::string_view text) {
  const auto number = text::parse_number<std::int64_t>(text);
  if (!number || *number < 0) malformed_cellset(std::string(text) + " is no ordinal or count");
  return static_cast<std::uint64_t>(*number);
}

template <class List>
void check_room(const List& list) {
  if (list.size() >= max_hierarchies) malformed_cellset("it has too many dimensions or axes");
}

}  // namespace

void malformed_cellset(const std::string& cause) {
  throw error(errc::protocol, "the server's cellset is malformed: " + cause);
}

void cellset_events::on_key(std::string_view text) {
  using enum key;
  static constexpr std::array<std::pair<std::string_view, key>, 17> known{{{"Name", name},
                                                                           {"Element", element},
                                                                           {"Type", type},
                                                                           {"Ordinal", ordinal},
                                                                           {"Members", members},
                                                                           {"Status", status},
                                                                           {"Value", value},
                                                                           {"Updateable", updateable},
                                                                           {"ID", id},
                                                                           {"Cardinality", cardinality},
                                                                           {"Cube", cube},
                                                                           {"Dimensions", dimensions},
                                                                           {"Dimension", dimension},
                                                                           {"Axes", axes},
                                                                           {"Hierarchies", hierarchies},
                                                                           {"Tuples", tuples},
                                                                           {"Cells", key::cells}}};
  for (const auto& entry : known) {
    if (entry.first == text) {
      key_ = entry.second;
      return;
    }
  }
  key_ = other;
  // Either would make a filtered result silently short.
  if (here() == place::root && text == "error") malformed_cellset("it ends in an error");
  if (text.ends_with("@odata.nextLink")) malformed_cellset("it is only one page of the result");
}

cellset_events::place cellset_events::enter(bool array) {
  struct step {
    place from;
    key by;
    bool array;
    place to;
  };
  using enum place;
  static constexpr std::array<step, 16> steps{{
      {members, key::none, false, member},
      {member, key::element, false, element},
      {tuples, key::none, false, tuple},
      {tuple, key::members, true, members},
      {place::cells, key::none, false, cell},
      {outside, key::none, false, root},
      {root, key::cube, false, cube},
      {cube, key::dimensions, true, dimensions},
      {dimensions, key::none, false, dimension},
      {root, key::axes, true, axes},
      {axes, key::none, false, axis},
      {axis, key::hierarchies, true, hierarchies},
      {hierarchies, key::none, false, hierarchy},
      {hierarchy, key::dimension, false, hierarchy_dimension},
      {axis, key::tuples, true, tuples},
      {root, key::cells, true, place::cells},
  }};
  const place from = here();
  for (const step& one : steps) {
    if (one.from == from && one.by == key_ && one.array == array) return one.to;
  }
  on_scalar();
  return ignored;
}

void cellset_events::on_open(bool array) {
  place next = enter(array);
  switch (next) {
    case place::member:
      member_.assign(1, static_cast<char>(member_kind::calculated));
      has_principal_name_ = false;
      break;
    case place::element:
      member_.front() = static_cast<char>(member_kind::numeric);
      break;
    case place::tuple:
      tuple_.clear();
      break;
    case place::cell:
      cell_ = {};
      cell_has_ordinal_ = cell_has_value_ = false;
      break;
    case place::cube:
    case place::axes:
      if (next == place::cube ? has_cube_ : has_axes_) malformed_cellset("a part of it is there twice");
      break;
    case place::axis:
      check_room(shape.axes);
      shape.axes.emplace_back(tuple_store(options_.axis_memory_budget, options_.spill_directory));
      break;
    case place::hierarchy:
      check_room(shape.axes.back().hierarchies);
      shape.axes.back().hierarchies.emplace_back();
      break;
    case place::cells:
      has_cells = true;
      missed_cells = !has_shape();
      if (missed_cells) next = place::ignored;
      break;
    default:
      break;
  }
  places_.push_back(next);
  key_ = key::none;
}

void cellset_events::on_close() {
  switch (here()) {
    case place::member:
      end_member();
      break;
    case place::tuple:
      end_tuple();
      break;
    case place::cell:
      end_cell();
      break;
    case place::cube:
      has_cube_ = true;
      break;
    case place::axes:
      has_axes_ = true;
      break;
    default:
      break;
  }
  places_.pop_back();
  key_ = key::none;
}

void cellset_events::on_scalar() const {
  if (between_cells() || between_tuples()) malformed_cellset("a cell or tuple is not an object");
}

void cellset_events::on_string(std::string_view text) {
  const place at = here();
  if (key_ == key::name) {
    // A member's own name may be an alias. Only a calculated member has no element.
    if (at == place::element || (at == place::member && !has_principal_name_)) {
      member_.resize(1);
      member_ += text;
      has_principal_name_ = at == place::element;
    } else if (at == place::cube) {
      shape.cube = text;
    } else if (at == place::dimension) {
      check_room(shape.dimensions);
      shape.dimensions.emplace_back(text);
    } else if (at == place::hierarchy) {
      shape.axes.back().hierarchies.back().hierarchy = text;
    } else if (at == place::hierarchy_dimension) {
      shape.axes.back().hierarchies.back().dimension = text;
    }
  } else if (at == place::element && key_ == key::type) {
    if (text == "String") member_.front() = static_cast<char>(member_kind::string);
  } else if (at == place::cell && key_ == key::value) {
    cell_has_value_ = true;
    cell_text_ = text;
    cell_.value = {0, 0, text.empty() ? cell_kind::empty : cell_kind::text};
  } else if (at == place::cell && key_ == key::status) {
    cell_.failed = text != "Data" && text != "Null";
  } else if (at == place::root && key_ == key::id) {
    shape.id = text;
  }
}

void cellset_events::on_number(std::string_view text) {
  const place at = here();
  if (at == place::cell && key_ == key::value) {
    const auto number = text::parse_number<double>(text);
    if (!number) malformed_cellset(std::string(text) + " does not fit a double");
    cell_.value = {*number, 0, cell_kind::number};
    cell_has_value_ = true;
  } else if (at == place::cell && key_ == key::ordinal) {
    cell_.ordinal = whole_number(text);
    cell_has_ordinal_ = true;
  } else if (at == place::cell && key_ == key::status) {
    cell_.failed = text != "0" && text != "1";
  } else if (at == place::cell && key_ == key::updateable) {
    cell_.is_read_only =
        (text::parse_number<std::int64_t>(text).value_or(read_only_bit) & read_only_bit) != 0;
  } else if (at == place::tuple && key_ == key::ordinal) {
    if (whole_number(text) != shape.axes.back().tuples.size()) {
      malformed_cellset("its tuples are out of order");
    }
  } else if (at == place::axis && key_ == key::ordinal) {
    shape.axes.back().ordinal = whole_number(text);
  } else if (at == place::axis && key_ == key::cardinality) {
    shape.axes.back().cardinality = whole_number(text);
  }
}

void cellset_events::on_null() {
  if (here() == place::cell && key_ == key::value) cell_has_value_ = true;
}

void cellset_events::end_member() {
  if (member_.size() == 1) malformed_cellset("a member has no name");
  auto& members = shape.axes.back().members;
  if (tuple_.size() == members.size()) {
    check_room(members);
    members.emplace_back();
  }
  tuple_.push_back(members[tuple_.size()].intern(member_));
}

void cellset_events::end_tuple() {
  tuple_store& tuples = shape.axes.back().tuples;
  if (tuple_.empty()) return;  // A slicer with nothing to hold.
  if (tuples.size() > 0 && tuple_.size() != tuples.width()) {
    malformed_cellset("the tuples of an axis differ in size");
  }

  tuples.add(tuple_);
}

void cellset_events::end_cell() {
  if (!cell_has_ordinal_ || !(cell_has_value_ || cell_.failed)) {
    malformed_cellset("a cell has no ordinal or value");
  }
  if (cell_.value.kind == cell_kind::text) cell_.value.text = cells.texts.add(cell_text_);
  cells.cells.push_back(cell_);
}

}  // namespace tm1flow::rest
