// MDX that real servers take and the emulator need not.

#include "support/files.hpp"
#include "text/mdx_members.hpp"
#include "text/mdx_outline.hpp"
#include "text/text_template.hpp"

namespace tm1flow::test {

BOOST_AUTO_TEST_SUITE(mdx_text_test)

namespace {

std::string filled(const std::string& text, const std::string& value) {
  const lines values{value, "second"};
  return text::text_template::mdx(text, {"Period", "Period Type"}).fill(values);
}

std::string suppressed(const std::string& mdx) {
  return text::with_non_empty(mdx, text::outline_mdx(mdx));
}

std::string members(const std::string& mdx) {
  std::string list;
  for (const auto& member : text::named_members(mdx)) list += member.hierarchy + ':' + member.element + ' ';
  return list;
}

}  // namespace

BOOST_AUTO_TEST_CASE(placeholders_are_filled_in_one_pass) {
  BOOST_TEST(filled("[$Period].[${Period Type}].[$PeriodType].[$period-Q1]", "$Period") ==
             "[$Period].[second].[second].[$Period-Q1]");
  BOOST_TEST(filled("[US$].[$$Period].[$ $Period]", "x") == "[US$].[$Period].[$ x]");
}

BOOST_AUTO_TEST_CASE(a_name_is_escaped_for_the_place_where_it_stands) {
  const std::string name = R"(a]b"c'd)";
  BOOST_TEST(filled("[x]]$Period]", name) == R"([x]]a]]b"c'd])");
  BOOST_TEST(filled(R"([a] = "$Period")", name) == R"([a] = "a]b""c'd")");
  BOOST_TEST(filled("[Kid's] = '$Period'", name) == R"([Kid's] = 'a]b"c''d')");
  BOOST_TEST(filled(R"(StrToMember("[P].[$Period]"))", name) == R"(StrToMember("[P].[a]]b""c'd]"))");
  BOOST_TEST(!mentions(filled("/* $Period */ [a] -- $Period", "*/ x"), "x"));
}

BOOST_AUTO_TEST_CASE(non_empty_goes_before_each_axis_and_nowhere_else) {
  BOOST_TEST(
      suppressed("select{[a].[x],[a].[y]}on 0,Head([b].Members,2) on 1 from[c] where([d].[e],[f].[g])") ==
      "select NON EMPTY {[a].[x],[a].[y]}on 0, NON EMPTY Head([b].Members,2) on 1 from[c] "
      "where([d].[e],[f].[g])");
  BOOST_TEST(
      suppressed("SELECT non empty [a] ON 0, /* , */ [on, from] PROPERTIES [b].[x], [b].[y] ON 1 FROM [c]") ==
      "SELECT non empty [a] ON 0, /* , */  NON EMPTY [on, from] PROPERTIES [b].[x], [b].[y] ON 1 FROM [c]");
  BOOST_TEST(suppressed("SELECT FROM [c]") == "SELECT FROM [c]");

  const std::string nested = "SELECT [a] ON 0 FROM (SELECT [b] ON 0, [c] ON 1 FROM [A]]B])";
  BOOST_TEST(suppressed(nested) == "SELECT  NON EMPTY " + nested.substr(7));
  BOOST_TEST(text::outline_mdx(nested).cube == "A]B");
  BOOST_TEST(text::outline_mdx(nested).axes == 1U);
}

BOOST_AUTO_TEST_CASE(names_that_must_be_members_are_found) {
  BOOST_TEST(members("SELECT {[d].[a], ([d].[h].[b], [e].&[c])} ON 0, [f].[g].Children * {[p].[1]:[p].[2]} "
                     "ON 1 FROM [c] WHERE [v].[w]") == "d:a h:b e:c f:g p:1 p:2 v:w ");
  BOOST_TEST(members("Filter(Descendants([d].[top]), [cube].([m].[x]) > 0)") == "d:top m:x ");
  BOOST_TEST(members("SELECT [a].[1] * {} + [a].[2] PROPERTIES [a].[p] ON 0, [b].[3] ON 1 FROM [c]") ==
             "a:1 a:2 b:3 ");
  BOOST_TEST(members("CrossJoin([a].[1], TM1DrillDownMember([b].[2], [b].[3], RECURSIVE))") ==
             "a:1 b:2 b:3 ");
  BOOST_TEST(members("WITH MEMBER [m].[x] AS ([a].[1], [b].[2]) SELECT {[m].[x], [r].[x]} ON 0 FROM [c]") ==
             "a:1 b:2 r:x ");
}

BOOST_AUTO_TEST_CASE(names_that_may_be_something_else_are_left_alone) {
  for (const char* mdx :
       {"{[d].[h].Members, [d].[h].[level001].Members, [d].[h].DefaultMember}",
        "{TM1SubsetAll([d].[h]), TM1SubsetToSet([d].[h], \"s\")}",
        "{Filter([d].Members, ([d].[h].[Colour]) = \"{[d].[x]}\")}",
        "{Order([d].Members, [d].[h].[Rank], ASC)}",
        "SELECT [d].Members DIMENSION PROPERTIES [d].[a], [d].[b], [d].[c] ON 0 FROM [c]",
        "WITH MEMBER [m].[Mine] AS ([d].[Weight]) SET [s] AS {} SELECT {[m].[m].[mine], [s]} ON 0 FROM [c]",
        "TopCount([d].Members, 5, ([d].[Size]))", "Descendants([d].DefaultMember, [d].[h].[level002])",
        "{Filter([d].Members, Instr([d].[h].[Colour], 'r') > 0)}",
        "WITH MEMBER M.[X] AS 1 SET [R].[Top] AS {} SELECT {[M].[X]} * {[R].[Top]} ON 0 FROM [c]",
        "SELECT TM1IGNORE_BADTUPLES {([R].[Gone])} ON 0 FROM [c]", "// {[d].[x]}"}) {
    BOOST_TEST(members(mdx).empty(), mdx);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
