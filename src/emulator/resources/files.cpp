
#include "emulator/resources/operation.hpp"

namespace tm1flow::emulator::resources {
namespace {

using odata::entity;
using odata::entity_type;
using odata::key;
using std::string_view;
using handle = file_handle;
using d = odata::describe<handle>;

std::optional<entity> entry_at(scope* asking, const std::string& path) {
  asking->require_admin();
  const auto found = asking->server->files.find(path);
  return found ? std::optional(entity::of(handle{asking, asking->keep(*found)})) : std::nullopt;
}

odata::collection entries(scope* asking, std::vector<model::file> files) {
  asking->require_admin();
  const auto* kept = asking->keep(std::move(files));
  return collection_of(kept->size(), [asking, kept](std::uint64_t i) { return handle{asking, &(*kept)[i]}; });
}

odata::property name_as(string_view property) {
  return d::field(property, [](handle h) { return h.file->name(); });
}

std::string etag_of(std::size_t part) {
  return "W/\"" + std::to_string(part) + '"';
}

const model::file& subject_of(const call& c) {
  return *c.subject.as<handle>().file;
}

http::response create_entry(call& c) {
  const odata::json body = c.body();
  body.allow_only({"ID", "Name"});
  const std::string& name = body.at("Name").as_string();
  if (name.empty() || name.find_first_of("/\\:*?\"<>|") != std::string::npos) {
    throw bad_request(in_quotes(name) + " is not a valid file name.");
  }
  const std::string& type = body.at("@odata.type").as_string();
  const bool is_folder = type.ends_with("ibm.tm1.api.v1.Folder");
  if (is_folder ? c.scope->is_v11() : !type.ends_with("ibm.tm1.api.v1.Document")) {
    throw bad_request("This folder takes no entry of type " + in_quotes(type) + ".");
  }
  const model::file made{subject_of(c).path + '/' + name,
                         is_folder ? nullptr : std::make_shared<const std::string>()};
  c.server.files.create(made);
  return c.created("Contents", entry_type, name, handle{c.scope.get(), c.scope->keep(made)});
}

http::response delete_entry(call& c) {
  if (subject_of(c).path == c.server.files.public_folder()) {
    throw bad_request("This folder is maintained by the server.");
  }
  c.server.files.remove(subject_of(c).path);
  return {};
}

http::response download(call& c) {
  return http::bytes_response(subject_of(c).content, "application/octet-stream");
}

http::response upload(call& c) {
  c.server.files.write({subject_of(c).path, c.content()});
  return {};
}

http::response begin_upload(call& c) {
  if (c.scope->is_v11()) throw refusal(404, "'mpu.CreateMultipartUpload' is not a resource of this version.");
  return c.show_members(201, {{"UploadID", c.server.files.begin_upload(subject_of(c).path)}});
}

http::response add_part(call& c) {
  const std::size_t number = c.server.files.add_part(*c.subject.as<handle>().upload, c.content());
  return c.show_members(
      201, {{"@odata.etag", etag_of(number)}, {"PartNumber", static_cast<std::int64_t>(number)}});
}

http::response complete_upload(call& c) {
  const odata::json body = c.body();
  std::vector<std::size_t> parts;
  for (const odata::json& part : body.at("Parts").as_array()) {
    parts.push_back(part.at("PartNumber").as_count());
    if (part.at("ETag").as_string() != etag_of(parts.back())) {
      throw bad_request("The ETag of a part is wrong.");
    }
  }
  c.server.files.complete_upload(*c.subject.as<handle>().upload, parts);
  return {};
}

http::response abort_upload(call& c) {
  c.server.files.abort_upload(*c.subject.as<handle>().upload);
  return {};
}

constexpr operation operations[] = {{"POST", folder_type, "Contents", create_entry},
                                    {"DELETE", entry_type, "", delete_entry},
                                    {"GET", document_type, "Content", download},
                                    {"PUT", document_type, "Content", upload},
                                    {"POST", content_type, "mpu.CreateMultipartUpload", begin_upload},
                                    {"POST", upload_type, "Parts", add_part},
                                    {"POST", upload_type, "mpu.Complete", complete_upload},
                                    {"DELETE", upload_type, "", abort_upload},
                                    {"GET", log_type, "Content", download}};

/// A log is called `TM1ProcessError_<time>_<number>_<process>.log`. These give what follows the first and the
/// third `_`.
string_view after_underscores(const model::file& log, int count) {
  string_view rest = log.name();
  while (count-- > 0) rest.remove_prefix(rest.find('_') + 1);
  return rest;
}

string_view timestamp_of(const model::file& log) {
  return after_underscores(log, 1).substr(
      0, after_underscores(log, 1).size() - after_underscores(log, 3).size() - 1);
}

}  // namespace

const entity_type& entry_type() {
  static const entity_type type{
      "Entry",
      {name_as("ID"), name_as("Name")},
      {},
      {folder_type, document_type},
      [](const entity& e) -> std::size_t { return e.as<handle>().file->content ? 1 : 0; }};
  return type;
}

const entity_type& folder_type() {
  static const entity_type type{
      "Folder",
      {d::field("@odata.type", [](handle) { return string_view("#ibm.tm1.api.v1.Folder"); }), name_as("ID"),
       name_as("Name")},
      {d::keyed(
          "Contents", entry_type,
          [](handle h) { return entries(h.scope, h.scope->server->files.list(h.file->path)); },
          [](handle h, const key& k) { return entry_at(h.scope, h.file->path + '/' + k.single()); })}};
  return type;
}

const entity_type& document_type() {
  static const entity_type type{
      "Document",
      {d::field("@odata.type", [](handle) { return string_view("#ibm.tm1.api.v1.Document"); }), name_as("ID"),
       name_as("Name"), d::field("Size", [](handle h) { return h.file->content->size(); })},
      {d::one("Content", content_type, [](handle h) { return entity::of(h); })}};
  return type;
}

const entity_type& content_type() {
  static const entity_type type{"Stream",
                                {},
                                {d::keyed(
                                    "!uploads", upload_type, [](handle) { return odata::collection(); },
                                    [](handle h, const key& k) -> std::optional<entity> {
                                      if (!h.scope->server->files.has_upload(k.single())) return std::nullopt;
                                      return entity::of(handle{h.scope, h.file, h.scope->keep(k.single())});
                                    })}};
  return type;
}

const entity_type& upload_type() {
  static const entity_type type{"Upload",
                                {d::field("UploadID", [](handle h) { return string_view(*h.upload); })}};
  return type;
}

const entity_type& log_type() {
  static const entity_type type{
      "ErrorLogFile",
      {name_as("Filename"), d::field("Timestamp", [](handle h) { return timestamp_of(*h.file); })}};
  return type;
}

odata::navigation process_logs() {
  constexpr auto logs_of = [](process_handle h) {
    std::vector<model::file> logs = h.scope->server->files.list(model::log_folder);
    std::erase_if(
        logs, [&](const model::file& log) { return after_underscores(log, 3) != h.process->name + ".log"; });
    return entries(h.scope, std::move(logs));
  };
  return odata::describe<process_handle>::keyed(
      "ErrorLogs", log_type, logs_of, [](process_handle h, const key& k) {
        return entry_at(h.scope, log_path(k.single(), h.process->name));
      });
}

std::string log_path(std::string_view timestamp, std::string_view process_name) {
  std::string name = std::string("TM1ProcessError_").append(timestamp).append("_").append(process_name);
  std::ranges::replace(name, '/', '_');
  return std::string(model::log_folder) + '/' + name + ".log";
}

std::vector<odata::navigation> file_navigations() {
  using root = odata::describe<root_handle>;
  return {
      root::keyed(
          "Contents", entry_type,
          [](root_handle h) { return entries(h.scope, {{h.scope->server->files.public_folder(), nullptr}}); },
          [](root_handle h, const key& k) {
            const std::string& name = h.scope->server->files.public_folder();
            return text::same_name(k.single(), name) ? entry_at(h.scope, name) : std::nullopt;
          }),
      root::keyed(
          "ErrorLogFiles", log_type,
          [](root_handle h) { return entries(h.scope, h.scope->server->files.list(model::log_folder)); },
          [](root_handle h, const key& k) {
            return entry_at(h.scope, std::string(model::log_folder) + '/' + k.single());
          })};
}

std::span<const operation> file_operations() {
  return operations;
}

}  // namespace tm1flow::emulator::resources
