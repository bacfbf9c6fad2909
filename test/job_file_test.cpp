#include <boost/json/parse.hpp>

#include <tm1flow/job_file.hpp>

#include "support/files.hpp"

namespace tm1flow::test {

BOOST_AUTO_TEST_SUITE(job_file_test)

namespace {

job_file parse(const std::string& keys) {
  return parse_job(
      boost::json::parse(R"({"job":"export","data_mdx_template":"SELECT {[P].[$P]} ON 0 FROM [C]",)"
                         R"("param_set_mdx_list":["[P].Members"])" +
                         keys + '}'),
      "jobs");
}

}  // namespace

BOOST_AUTO_TEST_CASE(defaults_drop_no_cells_and_guard_formulas) {
  const export_job job = std::get<export_job>(parse("").job);
  BOOST_TEST(job.max_workers == 8U);
  BOOST_TEST(
      !(job.skip_zeros || job.skip_consolidated_cells || job.skip_rule_derived_cells || job.fail_fast));
  BOOST_TEST((job.guard_formulas && job.check_names));
  BOOST_TEST(job.target_csv_output_dir == "jobs/dataframe_to_csv");
}

BOOST_AUTO_TEST_CASE(every_key_reaches_its_field) {
  const job_file file = parse(R"(,"instance":"prod","Max_Workers":12,"fail_fast":"Yes","slice_timeout":"1.5",
      "skip_zeros":true,"skip_consolidated_cells":true,"skip_rule_derived_cells":true,"aliases":{"P":"Name"},
      "check_names":false,"axis_memory_budget":100,"spill_directory":"spill","target_csv_output_dir":"/data",
      "target_csv_file_name":"$P.txt","delimiter":"tab","decimal":",","guard_formulas":"off")");
  const auto& job = std::get<export_job>(file.job);
  BOOST_TEST(file.instance == "prod");
  BOOST_TEST(job.max_workers == 12U);
  BOOST_TEST(job.slice_timeout.count() == 1500);
  BOOST_TEST((job.fail_fast && job.skip_zeros && job.skip_consolidated_cells && job.skip_rule_derived_cells));
  BOOST_TEST(!(job.check_names || job.guard_formulas));
  BOOST_TEST(job.aliases.at("P") == "Name");
  BOOST_TEST(job.axis_memory_budget == 100U);
  BOOST_TEST(job.spill_directory == "jobs/spill");
  BOOST_TEST(job.target_csv_output_dir == "/data");
  BOOST_TEST(job.target_csv_file_name == "$P.txt");
  BOOST_TEST((job.delimiter == '\t' && job.decimal == ','));
}

BOOST_AUTO_TEST_CASE(mistakes_name_the_key_and_the_cause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"(,"skip_zero":true)", "skip_zero: unknown key; did you mean 'skip_zeros'?"},
      {R"(,"async_write":true)", "async_write: this option only steers Python; remove it"},
      {R"(,"max_workers":-1)", "max_workers: expected a whole number, found '-1'"},
      {R"(,"skip_zeros":"maybe")", "skip_zeros: expected true or false"},
      {R"(,"skip_zeros":null)", "skip_zeros: it has no value"},
      {R"(,"delimiter":"ab")", "delimiter: expected one character"},
      {R"(,"instance":{"a":1})", "instance: expected text"},
      {R"(,"Job":"export")", "Job: the key is there twice"},
      {R"(,"data_mdx":"x")", "set either it or data_mdx"},
      {R"(,"target_csv_file_name":"$Q.csv")", "target_csv_file_name: unknown placeholder $Q"}};
  for (const auto& one : cases) {
    BOOST_TEST(is_error(error_of([&] { parse(one.first); }), errc::invalid_argument, one.second));
  }
}

BOOST_AUTO_TEST_CASE(an_import_takes_what_people_paste_and_warns_of_what_it_ignores) {
  const job_file file = parse_job(
      boost::json::parse(R"({"job":"Import","target_cube_name":"C","source_directory":"in","use_blob":"auto",
      "data_mdx_template":"SELECT ...","clear_target":true,"target_clear_set_mdx_list":"{[V].[Plan]}","rejects_file":"bad.csv",
      "value_function":{"multiply":1.05,"add":"-2"},"shared_mapping":{"mapping_df":{"A":["x",7],"B":["y",null]}},
      "mapping_steps":[{"method":"map_and_join","joined_columns":["B"],"mapping_df":[{"A":"x","B":1.5}]}]})"),
      "jobs");
  const auto& job = std::get<import_job>(file.job);
  BOOST_TEST(file.warnings == lines{"data_mdx_template: is ignored, since an import reads files"});
  BOOST_TEST(!job.use_blob.has_value());
  BOOST_TEST(job.source_directory == "jobs/in");
  BOOST_TEST(job.rejects_file == "jobs/bad.csv");
  BOOST_TEST(job.state_directory == ".tm1flow");
  BOOST_TEST(job.value_function(100) == 103.0);
  BOOST_TEST((job.shared_mapping.mapping_df == std::vector<lines>{{"A", "B"}, {"x", "y"}, {"7", ""}}));
  BOOST_TEST((job.mapping_steps.at(0).mapping_df == std::vector<lines>{{"A", "B"}, {"x", "1.5"}}));
}

BOOST_AUTO_TEST_CASE(mistakes_in_a_copy_name_the_step_and_the_key) {
  const std::pair<std::string, std::string> cases[] = {
      {R"("mapping_steps":[{"method":"replac"}])",
       "mapping_steps: step 1: method: must be one of 'replace',"},
      {R"("mapping_steps":[{"method":"replace"}])", "step 1 (replace): mapping: is missing"},
      {R"("mapping_steps":[{"method":"cartesian","joined_columns":"A"}])", "it needs mapping_df"},
      {R"("mapping_steps":[{"method":"basic_reshaping","mapping_filter":{"A":"x"}}])",
       "does not use mapping_filter"},
      {R"("mapping_steps":[{"method":"replace","mapping":{"P":{"Jan":"a","jan":"b"}}}])",
       "'jan' is there twice"},
      {R"("mapping_steps":[{"method":"replace","maping":{}}])", "did you mean 'mapping'?"},
      {R"("value_function":{"multiply":"1,05"})", "value_function: multiply: expected a number"},
      {R"("target_clear_set_mdx_list":["{[P].[$P]}"])", "goes in clear_param_templates"},
      {R"("clear_param_templates":["{[P].[$Q]}"])", "clear_param_templates, set 1: unknown placeholder $Q"},
      {R"("clear_target":false,"clear_param_templates":["{[P].[$P]}"])", "clear_target: is false"},
      {R"("source_clear_set_mdx_list":["{[P].[Jan]}"])", "needs clear_source: true"},
      {R"("source_directory":"in")", "source_directory: this key is only for import"}};
  for (const auto& one : cases) {
    const std::string text =
        R"({"job":"copy","data_mdx_template":"SELECT {[P].[$P]} ON 0 FROM [C]","param_set_mdx_list":"[P].Members",)" +
        one.first + '}';
    BOOST_TEST(is_error(error_of([&] { parse_job(boost::json::parse(text), {}); }), errc::invalid_argument,
                        one.second));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
