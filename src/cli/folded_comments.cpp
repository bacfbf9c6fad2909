#include "cli/folded_comments.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "text/mdx_tokens.hpp"
#include "text/wording.hpp"

namespace tm1flow::cli {

void refuse_folded_comments(std::string_view mdx, std::string_view yaml) {
  const text::mdx_tokens tokens(mdx);
  for (const std::string_view comment : tokens.line_comments()) {
    if (yaml.find(text::trim(comment)) != std::string_view::npos) continue;
    const std::string_view mark = comment.substr(0, 2);
    for (std::size_t at = yaml.find(mark); at != std::string_view::npos; at = yaml.find(mark, at + 1)) {
      const std::string_view typed = text::trim(yaml.substr(at, yaml.find('\n', at) - at));
      if (!comment.starts_with(std::string(typed) + ' ')) continue;
      refuse("line " + std::to_string(std::ranges::count(yaml.substr(0, at), '\n') + 1) +
             ": YAML joins the next line to this MDX comment. Start the text with | to keep its lines, or "
             "use /* */");
    }
  }
}

}  // namespace tm1flow::cli
