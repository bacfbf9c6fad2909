#include "transform/steps.hpp"

#include "transform/mapping_rules.hpp"

namespace tm1flow::transform {
namespace {

step_ptr make_step(step_context context, std::size_t number) {
  switch (context.job.options().mapping_steps[number].method) {
    case mapping_method::replace:
      return make_replace(context, number);
    case mapping_method::map_and_replace:
    case mapping_method::map_and_join:
      return make_join(context, number);
    case mapping_method::cartesian:
      return make_cartesian(context, number);
    case mapping_method::unpivot:
      return make_unpivot(context, number);
    case mapping_method::pivot:
      return make_pivot(context, number);
    case mapping_method::basic_reshaping:
      break;
  }
  return make_reshaping(context, number);
}

}  // namespace

listed_step::listed_step(step_context given, std::size_t position)
    : context(given),
      number(position),
      options(context.job.options().mapping_steps[number]),
      label(label_of(context.job.options(), number)) {}

void listed_step::audit(schema& columns, std::string_view name) const {
  if (context.job.options().audit_mode) columns.audit(name, number + 1);
}

pipeline::pipeline(step_context context) {
  for (std::size_t number = 0; number < context.job.options().mapping_steps.size(); ++number) {
    add(make_step(context, number));
  }
  add(make_redimensioning(context));
}

void pipeline::add(step_ptr next) {
  if (!steps_.empty()) steps_.back()->next = next.get();
  steps_.push_back(std::move(next));
}

receiver& pipeline::ending_in(receiver& last) {
  steps_.back()->next = &last;
  return *steps_.front();
}

}  // namespace tm1flow::transform
