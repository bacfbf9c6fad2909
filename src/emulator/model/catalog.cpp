#include "emulator/model/catalog.hpp"

#include <algorithm>

#include "emulator/common/refusal.hpp"
#include "emulator/model/cube_reader.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::model {
namespace {

constexpr const char* sandboxes_name = "Sandboxes";
constexpr const char* cube_list_name = "}Cubes";
constexpr const char* cube_properties_name = "}CubeProperties";
constexpr std::size_t max_cube_dimensions = 256;

void refuse_maintained(const catalog& objects, std::string_view name) {
  const std::string key = text::fold(name);
  if (key.starts_with(text::fold(attribute_cube_name(""))) || key == text::fold(cube_list_name) ||
      key == text::fold(cube_properties_name) ||
      (objects.sandbox_dimension() != nullptr && key == text::fold(sandboxes_name))) {
    throw bad_request(in_quotes(name) + " is maintained by the server.");
  }
}

}  // namespace

std::string attribute_cube_name(std::string_view dimension_name) {
  return "}ElementAttributes_" + std::string(dimension_name);
}

std::optional<std::string> attributes_owner(std::string_view dimension_name) {
  static const std::string prefix = attribute_cube_name("");
  if (!dimension_name.starts_with(prefix)) return std::nullopt;
  return std::string(dimension_name.substr(prefix.size()));
}

std::optional<std::size_t> cube::position_of(std::string_view dimension_name) const {
  for (std::size_t d = 0; d < dimensions.size(); ++d) {
    if (text::same_name(dimensions[d], dimension_name)) return d;
  }
  return std::nullopt;
}

catalog::catalog(const options& settings) : settings_(&settings) {
  refresh_cube_list();
  if (settings.sandbox_dimension) put_control_dimension({sandboxes_name, {{"Base"}}});
  if (settings.version != product_version::v11) return;
  put_control_dimension({cube_properties_name, {{"LOGGING", element_type::string}}});
  create_cube({cube_properties_name, {cube_list_name, cube_properties_name}});
}

void catalog::put(dimension object) {
  const std::string name = object.name();
  dimensions_.put(name, std::move(object));
}

void catalog::put(cube object) {
  const std::string name = object.name;
  cubes_.put(name, std::move(object));
}

const process& catalog::process_at(std::string_view name) const {
  if (const process* found = processes.find(name)) return *found;
  throw not_found(name, "Process");
}

const sandbox& catalog::sandbox_at(const sandbox_name& which) const {
  if (const sandbox* found = sandboxes.find(which.name, which.owner)) return *found;
  throw not_found(which.name, "Sandbox");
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
  return settings_->sandbox_dimension ? find_dimension(sandboxes_name) : nullptr;
}

std::vector<const dimension*> catalog::shown_dimensions(const cube& of) const {
  std::vector<const dimension*> shown;
  if (settings_->sandbox_dimension) shown.push_back(sandbox_dimension());
  for (const std::string& name : of.dimensions) shown.push_back(&dimension_at(name));
  return shown;
}

void catalog::add_dimension(dimension added) {
  if (find_dimension(added.name()) != nullptr) throw already_exists(added.name(), "Dimension");
  refuse_maintained(*this, added.name());
  refresh_attribute_cube(added);
  put(std::move(added));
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
  put(std::move(changed));
  for (const cube* user : cubes_.list()) {
    if (!user->rules.empty()) const cube_reader checks_names(*this, *user);
  }
}

void catalog::change_subsets(std::string_view dimension_name,
                             const std::function<void(registry<subset>&)>& change) {
  dimension changed = dimension_at(dimension_name);
  change(changed.subsets);
  put(std::move(changed));
}

void catalog::remove_dimension(std::string_view name) {
  change_dimension(name, [](dimension& d) { d.attributes.clear(); });
  for (const cube* user : cubes_.list()) {
    if (user->position_of(name)) {
      throw bad_request("Dimension " + in_quotes(name) + " is used by cube " + in_quotes(user->name));
    }
  }
  dimensions_.erase(name);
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
  create_cube(std::move(added));
}

void catalog::create_cube(cube added) {
  const std::string name = added.name;
  added.id = ++last_cube_id_;
  put(std::move(added));
  refresh_cube_list();
  if (find_cube(cube_properties_name) == nullptr) return;
  const std::string yes = "YES";
  cell_changes logging(2);
  logging.add(std::array{dimension_at(cube_list_name).default_hierarchy().at(name).slot,
                         dimension_at(cube_properties_name).default_hierarchy().default_element().slot},
              {0, &yes});
  change_cube(cube_properties_name, [&](cube& properties) { properties.cells.apply(logging); });
}

void catalog::change_cube(std::string_view name, const std::function<void(cube&)>& change) {
  cube changed = cube_at(name);
  change(changed);
  put(std::move(changed));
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
  cubes_.erase(cube_at(name).name);
  refresh_cube_list();
}

void catalog::change_sandbox(const sandbox_name& which, const std::function<void(sandbox&)>& change) {
  sandbox changed = sandbox_at(which);
  change(changed);
  sandboxes.put(which.name, std::move(changed), which.owner);
}

bool catalog::still_exists(const cube_change& change) const {
  const cube* found = find_cube(change.cube);
  return found != nullptr && found->id == change.cube_id;
}

void catalog::apply(const cube_change& change, const sandbox_name& in) {
  if (!still_exists(change)) throw not_found(change.cube, "Cube");
  if (!in.is_base()) return change_sandbox(in, [&](sandbox& s) { s.changes.push_back(change); });
  change_cube(change.cube, [&](cube& target) {
    if (change.clears) target.cells = {};
    target.cells.apply(*change.cells);
  });
}

void catalog::overlay(const sandbox_name& which) {
  if (which.is_base()) return;
  for (const cube_change& change : sandbox_at(which).changes) {
    if (still_exists(change)) apply(change, {});
  }
}

void catalog::refresh_attribute_cube(const dimension& owner) {
  const std::string name = attribute_cube_name(owner.name());
  const bool exists = find_cube(name) != nullptr;
  if (owner.attributes.empty()) {
    if (!exists) return;
    cubes_.erase(name);
    const auto uses_it = [&](const cube* c) { return c->position_of(name).has_value(); };
    if (std::ranges::none_of(cubes_.list(), uses_it)) dimensions_.erase(name);
  } else {
    outline columns{name};
    for (const attribute& a : owner.attributes) {
      const bool numeric = a.type == attribute_type::numeric;
      columns.elements.push_back({a.name, numeric ? element_type::numeric : element_type::string});
    }
    put_control_dimension(std::move(columns));
    if (!exists) create_cube({.name = name, .dimensions = {owner.name(), name}, .holds_attributes = true});
  }
  refresh_cube_list();
}

void catalog::refresh_cube_list() {
  outline list{cube_list_name};
  for (const cube* c : cubes_.list()) list.elements.push_back({c->name, element_type::string});
  put_control_dimension(std::move(list));
}

void catalog::put_control_dimension(outline source) {
  const dimension* previous = find_dimension(source.name);
  dimension changed = previous != nullptr ? *previous : dimension(source.name);
  changed.put(std::move(source));
  put(std::move(changed));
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

std::optional<std::size_t> attribute_reader::index_of(std::string_view attribute_name) const {
  for (std::size_t a = 0; a < attributes_->size(); ++a) {
    if (text::same_name((*attributes_)[a].name, attribute_name)) return a;
  }
  return std::nullopt;
}

stored attribute_reader::shown(const element& of, std::size_t index) const {
  const stored content = read(of, index);
  return content.empty() && (*attributes_)[index].type == attribute_type::alias ? stored{0, &of.name}
                                                                                : content;
}

database::database(const options& settings) : current_(std::make_shared<catalog>(settings)) {}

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
