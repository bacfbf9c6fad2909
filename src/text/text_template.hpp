#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tm1flow::text {

/// Text with `$Name` and `${Any Name}` placeholders, each escaped for the place where it stands. `$$` is a
/// dollar sign, and so is a `$` that starts no name. Names match as TM1 matches them.
class text_template {
 public:
  // Both throw `errc::invalid_argument` for a placeholder that is not among `names`.

  /// A placeholder must be inside brackets or quotes, where a name cannot turn into MDX.
  static text_template mdx(std::string_view text, const std::vector<std::string>& names);
  static text_template file_name(std::string_view text, const std::vector<std::string>& names);

  bool uses(std::size_t name) const;
  /// `values` are in the order of `names`.
  std::string fill(std::span<const std::string> values) const;

 private:
  struct placeholder {
    std::size_t offset;
    std::size_t name;
    /// The marks to double. A file name has none.
    std::string closing_marks;
  };

  text_template(std::string_view text, const std::vector<std::string>& names);

  /// With one stand-in character at each placeholder's offset.
  std::string text_;
  std::vector<placeholder> placeholders_;
};

}  // namespace tm1flow::text
