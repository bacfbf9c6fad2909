#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "emulator/mdx/arguments.hpp"
#include "emulator/model/cube_reader.hpp"

namespace tm1flow::emulator::mdx {

/// Evaluates the conditions and keys of `Filter` and `Order`. Truth is the number 1.
class value_reader {
 public:
  explicit value_reader(name_resolver& names) : names_(names) {}

  model::scalar of(const expression& source);
  /// With the members of `tuple` as the current ones.
  model::scalar at(std::span<const model::hierarchy* const> columns, std::span<const member> tuple,
                   const expression& source);

 private:
  model::scalar named(const expression& name);
  model::scalar called(const expression& call);
  std::optional<model::scalar> of_member(const std::string& function, const arguments& given);
  std::optional<model::scalar> of_text(const std::string& function, const arguments& given);
  model::scalar cell(const model::cube* cube, const expression& tuple);

  name_resolver& names_;
  std::map<const model::cube*, model::cube_reader> readers_;
};

bool is_true(const model::scalar& value);
std::string as_text(const model::scalar& value);
/// The form in which values are compared: text without regard to case and spaces.
model::scalar comparable(const model::scalar& value);

/// An attribute, or a built-in property such as `MEMBER_NAME`.
model::scalar property_of(const model::catalog& objects, const model::hierarchy& in, const member& of,
                          std::string_view name);

}  // namespace tm1flow::emulator::mdx
