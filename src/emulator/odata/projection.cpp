#include "emulator/odata/projection.hpp"

#include <algorithm>

#include "emulator/common/refusal.hpp"

namespace tm1flow::emulator::odata {
namespace {

using field = projection::field;
using field_list = std::vector<field>;
using kind = field::kind;

field field_for(const property& source, std::string_view name) {
  return {source.read != nullptr ? kind::simple : kind::complex, std::string(name), &source};
}

void check_names(const entity_type& type, const query_options& options) {
  for (const property_path& path : options.select) {
    const property* named = type.find_property(path.front());
    if (named == nullptr && path.front() != "*" && type.find_navigation(path.front()) == nullptr) {
      type.refuse(path.front());
    }
    if (path.size() > (named != nullptr && named->read == nullptr ? 2U : 1U)) type.refuse(path.back());
  }
  for (const query_options& expansion : options.expand) {
    if (!expansion.cast.empty() && expansion.cast != type.name) continue;
    if (expansion.name != "*" && type.find_navigation(expansion.name) == nullptr) type.refuse(expansion.name);
  }
}

void add_property(field_list& fields, const property& source, const query_options& options) {
  field added = field_for(source, source.name);
  bool whole = options.select.empty() || source.name.starts_with('@');
  for (const property_path& path : options.select) {
    if (path.front() != source.name && path.front() != "*") continue;
    whole |= path.size() == 1;
    added.parts.emplace_back(path.back());
  }
  if (!whole && added.parts.empty()) return;
  if (whole && source.default_part.empty()) added.parts.clear();
  if (whole && !source.default_part.empty()) added.parts.push_back(source.default_part);
  fields.push_back(std::move(added));
}

const query_options* expansion_of(const navigation& source, const query_options& options) {
  auto found = std::ranges::find(options.expand, source.name, &query_options::name);
  if (found == options.expand.end()) found = std::ranges::find(options.expand, "*", &query_options::name);
  if (found != options.expand.end()) return &*found;
  static const query_options everything;
  const auto names_it = [&](const property_path& path) {
    return path.front() == source.name || path.front() == "*";
  };
  return source.is_inline && (options.select.empty() || std::ranges::any_of(options.select, names_it))
             ? &everything
             : nullptr;
}

void add_navigation(field_list& fields, const navigation& source, const query_options& options,
                    json_style style, const std::string& name, const std::string& count_name) {
  const auto nested = std::make_shared<const projection>(project_items(source.target(), options, style));
  if (source.many != nullptr && options.count) {
    fields.push_back({kind::count, count_name, nullptr, &source, nested});
  }
  fields.push_back({source.many != nullptr ? kind::many : kind::one, name, nullptr, &source, nested});
}

field_list fields_of(const entity_type& type, const query_options& options, json_style style) {
  check_names(type, options);
  field_list fields;
  for (const property& source : type.properties) add_property(fields, source, options);
  for (const navigation& source : type.navigations) {
    const std::string name(source.name);
    if (const auto* nested = expansion_of(source, options)) {
      add_navigation(fields, source, *nested, style, name, name + "@odata.count");
    }
  }
  return fields;
}

projection laid_out(field_list fields, json_style style) {
  projection result;
  result.reversed = style.reversed;
  if (style.reversed && !style.compact) std::ranges::reverse(fields);
  const std::string opening = style.compact ? "[" : "{";
  for (field& f : fields) {
    f.label = &f == fields.data() ? opening : ",";
    if (!style.compact) f.label += '"' + f.name + "\":";
    result.is_small &= f.what != kind::many && (f.what == kind::count || !f.nested || f.nested->is_small);
  }
  result.closing = (fields.empty() ? opening : "") + (style.compact ? "]" : "}");
  result.fields = std::move(fields);
  return result;
}

/// The select list of a context URL. Compact replies rely on it for the order of their values.
std::string shape_of(const entity_type& type, const query_options& options) {
  field_list selected;
  if (!options.select.empty()) {
    for (const property& source : type.properties) add_property(selected, source, options);
  }
  std::string shape;
  for (const field& f : selected) shape += f.name.starts_with('@') ? "" : "," + f.name;
  for (const navigation& source : type.navigations) {
    if (const auto* nested = expansion_of(source, options)) {
      shape += "," + std::string(source.name) + shape_of(source.target(), *nested);
    }
  }
  return shape.empty() ? shape : "(" + shape.substr(1) + ")";
}

projection with_context(const std::string& context, field_list fields, json_style style) {
  fields.insert(fields.begin(),
                {.what = kind::constant, .name = "@odata.context", .constant = "$metadata#" + context});
  return laid_out(std::move(fields), {false, style.reversed});
}

}  // namespace

collection projection::ordered(collection items) const {
  constexpr std::uint64_t max_ordered = 10'000'000;
  if (order.empty()) return items;
  if (items.size > max_ordered) throw bad_request("SystemOutOfMemory: there are too many items to order.");
  const auto all = std::make_shared<std::vector<entity>>();
  for (std::uint64_t i = 0; i < items.size; ++i) all->push_back(items.at(i));
  for (std::size_t k = order.size(); k-- > 0;) {
    std::ranges::stable_sort(*all, [&by = order[k]](const entity& a, const entity& b) {
      return by.second ? by.first.ranks_before(b, a) : by.first.ranks_before(a, b);
    });
  }
  return {items.size, [all, owner = std::move(items.at)](std::uint64_t i) { return (*all)[i]; }};
}

std::uint64_t projection::count(const collection& items) const {
  if (!filter) return items.size;
  std::uint64_t accepted = 0;
  for (std::uint64_t i = 0; i < items.size; ++i) accepted += filter->accepts(items.at(i)) ? 1U : 0U;
  return accepted;
}

projection project_items(const entity_type& type, const query_options& options, json_style style) {
  projection result;
  if (type.subtypes.empty()) result = laid_out(fields_of(type, options, style), style);
  for (const type_getter subtype : type.subtypes) {
    result.subtypes.push_back(laid_out(fields_of(subtype(), options, style), style));
  }
  result.subtype_of = type.subtype_of;
  result.is_small &= type.subtypes.empty();
  if (options.filter) result.filter.emplace(*options.filter, type);
  for (const auto& [by, descending] : options.order) result.order.emplace_back(filter(by, type), descending);
  result.skip = options.skip;
  result.top = options.top;
  return result;
}

projection project_entity(std::string_view set_name, const entity_type& type, const query_options& options,
                          json_style style) {
  field_list fields;
  if (style.compact) {
    fields.push_back({kind::self, "value", nullptr, nullptr,
                      std::make_shared<projection>(project_items(type, options, style))});
  } else {
    fields = fields_of(type, options, style);
  }
  return with_context(std::string(set_name) + shape_of(type, options) + "/$entity", std::move(fields), style);
}

projection project_collection(const navigation& source, const query_options& options, json_style style) {
  field_list fields;
  add_navigation(fields, source, options, style, "value", "@odata.count");
  return with_context(std::string(source.name) + shape_of(source.target(), options), std::move(fields),
                      style);
}

projection project_property(const property& source, json_style style) {
  return with_context(std::string(source.name), {field_for(source, "value")}, style);
}

}  // namespace tm1flow::emulator::odata
