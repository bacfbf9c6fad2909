#include "emulator/model/element_index.hpp"

#include "text/names.hpp"

namespace tm1flow::emulator::model {

element_index::match element_index::find(std::string_view name) {
  if (const element* found = hierarchy_->find(name)) return {found, &found->name};
  if (!aliases_) {
    aliases_.emplace();
    const attribute_reader values(*objects_, hierarchy_->dimension_name());
    for (std::size_t a = 0; a < values.attributes().size(); ++a) {
      if (values.attributes()[a].type != attribute_type::alias) continue;
      for (const element& e : hierarchy_->elements()) {
        if (const std::string* alias = values.read(e, a).text) {
          aliases_->emplace(text::fold(*alias), match{&e, alias});
        }
      }
    }
  }
  const auto found = aliases_->find(text::fold(name));
  return found == aliases_->end() ? match() : found->second;
}

}  // namespace tm1flow::emulator::model
