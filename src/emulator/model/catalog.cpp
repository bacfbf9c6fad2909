#include "emulator/model/catalog.hpp"

#include <algorithm>

#include "emulator/common/refusal.hpp"
#include "emulator/model/cube_reader.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::model {
namespace {

constexpr const char* sandboxes_name = "Sandboxes";
constexpr const char* cube_list_name = "}Cubes";
constexpr std::size_t max_cube_dimensions = 256;

template <class Object>
const Object* find_in(const std::vector<listed<Object>>& list, std::string_view name) {
  const auto found = std::ranges::find(list, text::fold(name), &listed<Object>::key);
  return found == list.end() ? nullptr : found->object.get();
}

const std::string& name_of(const dimension& object) {
  return object.name();
}

const std::string& name_of(const cube& object) {
  return object.name;
}

template <class Object>
void put(std::vector<listed<Object>>& list, Object object) {
  std::string key = text::fold(name_of(object));
  const auto found = std::ranges::find(list, key, &listed<Object>::key);
  listed<Object>& entry = found == list.end() ? list.emplace_back() : *found;
  entry = {std::move(key), std::make_shared<Object>(std::move(object))};
}

template <class Object>
void erase_from(std::vector<listed<Object>>& list, std::string_view name) {
  std::erase_if(list, [key = text::fold(name)](const listed<Object>& entry) { return entry.key == key; });
}

void refuse_maintained(const catalog& objects, std::string_view name) {
  const std::string key = text::fold(name);
  if (key.starts_with(text::fold(attribute_cube_name(""))) || key == text::fold(cube_list_name) ||
      (objects.sandbox_dimension() != nullptr && key == text::fold(sandboxes_name))) {
    throw bad_request(in_quotes(name) + " is maintained by the server.");
  }
}

}  // namespace

std::string attribute_cube_name(std::string_view dimension_name) {
  return "}ElementAttributes_" + std::string(dimension_name);
}

std::optional<std::size_t> cube::position_of(std::string_view dimension_name) const {
  for (std::size_t d = 0; d < dimensions.size(); ++d) {
    if (text::same_name(dimensions[d], dimension_name)) return d;
  }
  return std::nullopt;
}

catalog::catalog(bool with_sandbox_dimension) : with_sandbox_dimension_(with_sandbox_dimension) {
  refresh_cube_list();
  if (with_sandbox_dimension) put_control_dimension({sandboxes_name, {{"Base"}}});
}

const dimension* catalog::find_dimension(std::string_view name) const {
  return find_in(dimensions_, name);
}

const cube* catalog::find_cube(std::string_view name) const {
  return find_in(cubes_, name);
}

const dimension& catalog::dimension_at(std::string_view name) const {
  if (const dimension* found = find_dimension(name)) return *found;
  throw not_found(name, "Dimension");
}

const cube& catalog::cube_at(std::string_view name) const {
  if (const cube* found = find_cube(name)) return *found;
  throw not_found(name, "Cube");
}

const dimension* catalog::sandbox_dimension() const {
  return with_sandbox_dimension_ ? find_dimension(sandboxes_name) : nullptr;
}

std::vector<const dimension*> catalog::shown_dimensions(const cube& of) const {
  std::vector<const dimension*> shown;
  if (with_sandbox_dimension_) shown.push_back(sandbox_dimension());
  for (const std::string& name : of.dimensions) shown.push_back(&dimension_at(name));
  return shown;
}

void catalog::add_dimension(dimension added) {
  if (find_dimension(added.name()) != nullptr) throw already_exists(added.name(), "Dimension");
  refuse_maintained(*this, added.name());
  refresh_attribute_cube(added);
  put(dimensions_, std::move(added));
}

void catalog::add_dimension(outline source) {
  dimension added(source.name);
  added.put(std::move(source));
  add_dimension(std::move(added));
}

void catalog::change_dimension(std::string_view name, const std::function<void(dimension&)>& change) {
  refuse_maintained(*this, name);
  dimension changed = dimension_at(name);
  change(changed);
  refresh_attribute_cube(changed);
  put(dimensions_, std::move(changed));
}

void catalog::remove_dimension(std::string_view name) {
  change_dimension(name, [](dimension& d) { d.attributes.clear(); });
  for (const listed<cube>& user : cubes_) {
    if (user.object->position_of(name)) {
      throw bad_request("Dimension " + in_quotes(name) + " is used by cube " + in_quotes(user.object->name));
    }
  }
  erase_from(dimensions_, name);
}

void catalog::add_cube(const std::string& name, const std::vector<std::string>& dimension_names) {
  check_object_name(name);
  if (find_cube(name) != nullptr) throw already_exists(name, "Cube");
  refuse_maintained(*this, name);
  if (dimension_names.size() < 2 || dimension_names.size() > max_cube_dimensions) {
    throw bad_request("A cube needs between 2 and 256 dimensions.");
  }
  cube added{name, {}};
  for (const std::string& dimension_name : dimension_names) {
    const dimension& used = dimension_at(dimension_name);
    if (added.position_of(used.name()) || &used == sandbox_dimension()) {
      throw bad_request("Dimension " + in_quotes(used.name()) + " is already part of the cube.");
    }
    added.dimensions.push_back(used.name());
  }
  put(cubes_, std::move(added));
  refresh_cube_list();
}

void catalog::change_cube(std::string_view name, const std::function<void(cube&)>& change) {
  cube changed = cube_at(name);
  change(changed);
  put(cubes_, std::move(changed));
}

void catalog::set_rules(std::string_view cube_name, const std::string& source) {
  change_cube(cube_name, [&](cube& c) {
    c.rule_text = source;
    c.rules = parse_rules(source);
    const cube_reader checks_names(*this, c);
  });
}

void catalog::remove_cube(std::string_view name) {
  refuse_maintained(*this, name);
  erase_from(cubes_, cube_at(name).name);
  refresh_cube_list();
}

void catalog::refresh_attribute_cube(const dimension& owner) {
  const std::string name = attribute_cube_name(owner.name());
  const bool exists = find_cube(name) != nullptr;
  if (owner.attributes.empty()) {
    if (!exists) return;
    erase_from(cubes_, name);
    const auto uses_it = [&](const listed<cube>& c) { return c.object->position_of(name).has_value(); };
    if (std::ranges::none_of(cubes_, uses_it)) erase_from(dimensions_, name);
  } else {
    outline columns{name};
    for (const attribute& a : owner.attributes) {
      const bool numeric = a.type == attribute_type::numeric;
      columns.elements.push_back({a.name, numeric ? element_type::numeric : element_type::string});
    }
    put_control_dimension(std::move(columns));
    if (!exists) put(cubes_, cube{name, {owner.name(), name}, true});
  }
  refresh_cube_list();
}

void catalog::refresh_cube_list() {
  outline list{cube_list_name};
  for (const listed<cube>& c : cubes_) list.elements.push_back({c.object->name, element_type::string});
  put_control_dimension(std::move(list));
}

void catalog::put_control_dimension(outline source) {
  const dimension* previous = find_dimension(source.name);
  dimension changed = previous != nullptr ? *previous : dimension(source.name);
  changed.put(std::move(source));
  put(dimensions_, std::move(changed));
}

attribute_reader::attribute_reader(const catalog& objects, std::string_view dimension_name)
    : attributes_(&objects.dimension_at(dimension_name).attributes) {
  if (attributes_->empty()) return;
  const std::string name = attribute_cube_name(dimension_name);
  cube_ = &objects.cube_at(name);
  columns_ = &objects.dimension_at(name);
}

stored attribute_reader::read(const element& of, std::size_t index) const {
  const std::array at{of.slot, columns_->default_hierarchy().elements()[index].slot};
  if ((*attributes_)[index].type == attribute_type::numeric) return {cube_->cells.number(at)};
  return {0, cube_->cells.text(at)};
}

database::database(bool with_sandbox_dimension)
    : current_(std::make_shared<catalog>(with_sandbox_dimension)) {}

std::shared_ptr<const catalog> database::snapshot() const {
  const std::lock_guard lock(current_mutex_);
  return current_;
}

std::shared_ptr<const catalog> database::change(const std::function<void(catalog&)>& edit) {
  const std::lock_guard writing(writer_mutex_);
  const auto previous = snapshot();
  const auto draft = std::make_shared<catalog>(*previous);
  edit(*draft);
  const std::lock_guard lock(current_mutex_);
  return current_ = draft;
}

}  // namespace tm1flow::emulator::model
