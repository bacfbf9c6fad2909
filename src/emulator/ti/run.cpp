#include "emulator/ti/run.hpp"

#include <algorithm>
#include <utility>
#include <variant>

#include "emulator/common/refusal.hpp"
#include "emulator/ti/numbers.hpp"

namespace tm1flow::emulator::ti {
namespace {

constexpr std::chrono::milliseconds slice_time{3};
constexpr std::size_t steps_between_clock_reads = 32;

void set_variable(machine& state, std::size_t variable, const auto& value) {
  if (const auto* number = std::get_if<double>(&value)) state.numbers[variable] = *number;
  if (const auto* text = std::get_if<std::string>(&value)) state.texts[variable] = *text;
}

}  // namespace

run::run(const model::process& definition, std::span<const model::argument> arguments, host given)
    : program_(compile(definition)),
      state_(std::move(given), program_.variable_count),
      variables_(definition.variables),
      first_variable_(predefined_variables.size() + definition.parameters.size()) {
  state_.process_name = definition.name;
  state_.text(predefined::delimiter) = ",";
  state_.text(predefined::quote) = "\"";
  state_.text(predefined::decimal_separator) = state_.host.settings.decimal_comma ? "," : ".";
  state_.number(predefined::max_logged_errors) = 1000;
  for (std::size_t v = 0; v < predefined_variables.size(); ++v) {
    const auto found = definition.source.find(std::string(predefined_variables[v].setting));
    if (found != definition.source.end()) set_variable(state_, v, found->second);
  }
  if (const auto found = definition.source.find("asciiDelimiterType"); found != definition.source.end()) {
    if (found->second == model::process::setting(std::string("FixedWidth"))) {
      state_.text(predefined::source_type) = "FixedWidth";
    }
  }
  bind(definition, arguments);
  if (!program_.error) return;
  procedure_ = static_cast<std::size_t>(std::ranges::find(model::procedure_names, program_.error->procedure) -
                                        model::procedure_names.begin());
  line_ = program_.error->line;
  abort(program_.error->message);
}

void run::bind(const model::process& definition, std::span<const model::argument> arguments) {
  const auto& parameters = definition.parameters;
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    set_variable(state_, predefined_variables.size() + p, parameters[p].value);
  }
  for (const model::argument& given : arguments) {
    const std::string& name = given.name;
    const model::scalar& value = given.value;
    const auto found =
        std::ranges::find_if(parameters, [&](const auto& p) { return text::same_name(p.name, name); });
    if (found == parameters.end()) {
      throw bad_request("Process " + in_quotes(definition.name) + " has no parameter " + in_quotes(name) +
                        ".");
    }
    const std::size_t variable =
        predefined_variables.size() + static_cast<std::size_t>(found - parameters.begin());
    if (value.index() == found->value.index()) {
      set_variable(state_, variable, value);
    } else if (const auto* number = std::get_if<double>(&value)) {
      state_.texts[variable] = number_text(*number, ".");
    } else {
      throw bad_request("Parameter " + in_quotes(name) + " takes a number.");
    }
  }
}

effort run::advance() {
  const auto deadline = std::chrono::steady_clock::now() + slice_time;
  for (std::size_t steps = 1; !outcome_ && state_.effort.sleep.count() == 0; ++steps) {
    if (steps % steps_between_clock_reads == 0 && std::chrono::steady_clock::now() > deadline) break;
    try {
      step();
    } catch (const minor_error& cause) {
      count_minor_error(cause.what());
    } catch (const refusal& cause) {
      abort(cause.what());
    }
  }
  return std::exchange(state_.effort, {});
}

void run::step() {
  std::vector<statement>& code = program_.procedures[procedure_];
  if (next_statement_ >= code.size()) return next_record_or_procedure();
  statement& next = code[next_statement_++];
  line_ = next.line;
  execute(next);
  if (state_.signal != signal::none) obey_signal();
}

void run::execute(statement& next) {
  if (next.what == statement::kind::jump) {
    next_statement_ = next.target;
    return;
  }
  ++state_.effort.statements;
  if (next.what == statement::kind::jump_unless) {
    // A test that fails with a minor error counts as false.
    const std::size_t following = std::exchange(next_statement_, next.target);
    if (state_.number(next.value) != 0) next_statement_ = following;
  } else if (next.value.is_text) {
    const std::string_view result = state_.text(next.value);
    if (next.what == statement::kind::assign) state_.texts[next.target] = result;
  } else {
    const double result = state_.number(next.value);
    if (next.what == statement::kind::assign) state_.numbers[next.target] = result;
  }
}

void run::obey_signal() {
  const signal raised = std::exchange(state_.signal, signal::none);
  next_statement_ = program_.procedures[procedure_].size();
  if (raised == signal::item_reject) note(state_.rejection);
  if (raised == signal::process_break && procedure_ != epilog) enter(epilog);
  if (raised == signal::process_quit) end(status::quit_called);
  if (raised == signal::process_rollback) end(status::rollback_called);
}

void run::next_record_or_procedure() {
  line_ = 0;
  const source::result found = source_ ? source_->next() : source::result::end;
  if (found == source::result::record) {
    ++record_;
    next_statement_ = 0;
    assign_fields();
  } else if (found == source::result::end && procedure_ != epilog) {
    enter(procedure_ + 1);
  } else if (found == source::result::end) {
    const bool has_minor_errors = std::ranges::max(minor_errors_) != 0;
    end(has_minor_errors ? status::has_minor_errors
                         : (messages_ != 0 ? status::completed_with_messages : status::completed));
  }
}

void run::enter(std::size_t next) {
  procedure_ = next;
  record_ = 0;
  source_ = nullptr;
  state_.in_record = next != epilog;
  next_statement_ = state_.in_record ? program_.procedures[next].size() : 0;
  // A source that cannot be opened is an error even if nothing reads it.
  const bool reads = state_.in_record && !program_.procedures[next].empty();
  if (reads || next == data) source_ = open_source(state_);
  if (!reads) source_ = nullptr;
}

void run::assign_fields() {
  const std::vector<std::string_view>& fields = source_->fields;
  for (std::size_t v = 0; v < variables_.size(); ++v) {
    const std::size_t position = variables_[v].position;
    const std::string_view field = position - 1 < fields.size() ? fields[position - 1] : std::string_view();
    if (!variables_[v].is_numeric) {
      state_.texts[first_variable_ + v] = field;
      continue;
    }
    const bool is_value = source_->ends_with_value && position == fields.size();
    const auto number = is_value ? state_.number(predefined::number_value)
                                 : read_number(field, {state_.text(predefined::decimal_separator),
                                                       state_.text(predefined::thousand_separator)});
    if (!number) {
      throw minor_error("Cannot convert field number " + std::to_string(position) + ", value \"" +
                        std::string(field) + "\" to a real number");
    }
    state_.numbers[first_variable_ + v] = *number;
  }
}

void run::count_minor_error(const std::string& message) {
  note(message);
  ++minor_errors_[procedure_];
  if (state_.host.settings.current_minor_error_counts && procedure_ != epilog) {
    state_.numbers[static_cast<std::size_t>(predefined::prolog_errors) + procedure_] =
        static_cast<double>(minor_errors_[procedure_]);
  }
  if (state_.in_record) next_statement_ = program_.procedures[procedure_].size();
}

void run::note(const std::string& message) {
  const double limit = state_.number(predefined::max_logged_errors);
  if (static_cast<double>(messages_++) >= limit && limit >= 0) return;
  if (record_ != 0) log_ += "Data Source line (" + std::to_string(record_) + ") ";
  log_ += "Error: " + std::string(model::procedure_names[procedure_]) + " procedure line (" +
          std::to_string(line_) + "): " + message + "\r\n";
}

void run::abort(const std::string& message) {
  // The reason is logged however many errors came before it.
  state_.number(predefined::max_logged_errors) = -1;
  note(message);
  end(status::aborted);
}

run::~run() {
  state_.output.close();
}

void run::end(status outcome) {
  outcome_ = outcome;
  source_ = nullptr;
  state_.output.close();
}

}  // namespace tm1flow::emulator::ti
