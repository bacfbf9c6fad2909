#include "emulator/odata/serializer.hpp"

#include <algorithm>

#include "emulator/odata/json_writer.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::odata {
namespace {

using field = projection::field;
using kind = field::kind;

constexpr std::size_t piece_bytes = std::size_t{64} * 1024;
// A filter that rejects nearly everything must not keep the thread from other connections.
constexpr std::size_t piece_items = std::size_t{32} * 1024;

http::response with_json_type(http::response reply) {
  reply.headers = {{"Content-Type", "application/json; charset=utf-8"}};
  return reply;
}

/// Walks entities with a stack of its own, so that it can pause inside a collection at any depth.
class serializer {
 public:
  serializer(projection shape, const entity& subject, std::shared_ptr<const void> owner)
      : owner_(std::move(owner)), root_(std::make_shared<projection>(std::move(shape))) {
    stack_.push_back({root_.get(), subject});
  }

  bool operator()(std::string& piece) {
    json_writer out(piece);
    byte_limit_ = out.size() + piece_bytes;
    items_left_ = piece_items;
    while (!stack_.empty() && has_room(out)) {
      frame& top = stack_.back();
      if (top.item_shape != nullptr) {
        continue_collection(out, top);
      } else {
        continue_entity(out, top);
      }
    }
    return !stack_.empty();
  }

 private:
  struct frame {
    const projection* shape;
    entity subject;
    std::size_t next_field = 0;

    // Set while one of the entity's collections is being written.
    const projection* item_shape = nullptr;
    collection items = {};
    std::uint64_t next_item = 0;
    std::uint64_t to_skip = 0;
    std::uint64_t written = 0;
  };

  bool has_room(const json_writer& out) const { return out.size() < byte_limit_ && items_left_ != 0; }

  static std::optional<entity> target_of(const field& f, const entity& subject) {
    return f.what == kind::self ? subject : f.navigation->one(subject);
  }

  static void write_complex(json_writer& out, const field& f, const entity& subject, bool reversed) {
    named_values members = f.property->read_complex(subject);
    std::erase_if(members, [&](const auto& member) {
      const auto names_it = [&](std::string_view part) { return text::same_name(part, member.first); };
      return !f.parts.empty() && std::ranges::none_of(f.parts, names_it);
    });
    out.write_object(members, reversed);
  }

  void write_small_value(json_writer& out, const projection& shape, const field& f, const entity& subject) {
    if (f.what == kind::simple) return out.write(f.property->read(subject, kept_));
    if (f.what == kind::complex) return write_complex(out, f, subject, shape.reversed);
    if (f.what == kind::constant) return out.write(f.constant);
    if (f.what == kind::count) {
      return out.write(static_cast<std::int64_t>(f.nested->count(f.navigation->many(subject))));
    }
    if (const auto target = target_of(f, subject)) return write_small(out, *f.nested, *target);
    out.write({});
  }

  void write_small(json_writer& out, const projection& shape, const entity& subject) {
    for (const field& f : shape.fields) {
      out.raw(f.label);
      if (f.what == kind::simple) {
        out.write(f.property->read(subject, kept_));
      } else {
        write_small_value(out, shape, f, subject);
      }
    }
    out.raw(shape.closing);
  }

  void continue_entity(json_writer& out, frame& top) {
    while (top.next_field < top.shape->fields.size()) {
      const field& f = top.shape->fields[top.next_field++];
      out.raw(f.label);
      if (f.what == kind::many) return begin_collection(out, top, f);
      const bool is_large = (f.what == kind::one || f.what == kind::self) && !f.nested->is_small;
      if (const auto target = is_large ? target_of(f, top.subject) : std::nullopt) {
        return stack_.push_back({&f.nested->actual(*target), *target});
      }
      write_small_value(out, *top.shape, f, top.subject);
    }
    out.raw(top.shape->closing);
    stack_.pop_back();
  }

  static void begin_collection(json_writer& out, frame& top, const field& f) {
    const projection& shape = *f.nested;
    top.item_shape = &shape;
    top.items = shape.ordered(f.navigation->many(top.subject));
    // Paging comes after filtering, so only an unfiltered collection can be entered in the middle.
    top.next_item = shape.filter ? 0 : shape.skip;
    top.to_skip = shape.filter ? shape.skip : 0;
    top.written = 0;
    out.raw('[');
  }

  void continue_collection(json_writer& out, frame& top) {
    const projection& shape = *top.item_shape;
    while (top.next_item < top.items.size && top.written < shape.top) {
      if (!has_room(out)) return;
      --items_left_;
      const entity item = top.items.at(top.next_item++);
      if (shape.filter && !shape.filter->accepts(item)) continue;
      if (top.to_skip != 0) {
        --top.to_skip;
        continue;
      }
      if (top.written++ != 0) out.raw(',');
      if (!shape.is_small) return stack_.push_back({&shape.actual(item), item});
      write_small(out, shape, item);
    }
    out.raw(']');
    top.item_shape = nullptr;
  }

  std::shared_ptr<const void> owner_;
  std::shared_ptr<const projection> root_;
  std::vector<frame> stack_;
  std::string kept_;
  std::size_t byte_limit_ = 0;
  std::size_t items_left_ = 0;
};

}  // namespace

http::response json_response(unsigned status, projection shape, const entity& subject,
                             std::shared_ptr<const void> owner) {
  serializer rest(std::move(shape), subject, std::move(owner));
  // The first piece is made now, so that a small reply shows this moment and can still be refused.
  std::string first;
  const bool more = rest(first);
  return with_json_type(
      {.status = status,
       .body = [first = std::move(first), more, rest = std::move(rest)](std::string& out) mutable {
         if (first.empty()) return rest(out);
         out += std::exchange(first, {});
         return more;
       }});
}

http::response object_response(unsigned status, const named_values& members, bool reversed) {
  std::string body;
  json_writer(body).write_object(members, reversed);
  return with_json_type(http::text_response(status, std::move(body)));
}

http::response error_response(const refusal& cause, bool reversed) {
  const std::string code = std::to_string(cause.code);
  std::string body;
  json_writer(body).write_object({{"code", code}, {"message", std::string_view(cause.what())}}, reversed);
  return object_response(cause.status, {{"error", raw_json{body}}}, reversed);
}

}  // namespace tm1flow::emulator::odata
