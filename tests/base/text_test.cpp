#include "core/base/text.hpp"

#include <gtest/gtest.h>

#include "core/base/hash.hpp"

namespace decodebench {
namespace {

TEST(Text, ANearMissGetsASuggestionAndAnythingElseTheList) {
  const std::vector<std::string> known{"tile_size", "overlap"};
  EXPECT_EQ(suggest("tilesize", known), "did you mean 'tile_size'?");
  EXPECT_EQ(suggest("colour", known), "choose from tile_size, overlap");
}

TEST(Text, ControlCharactersAndBadUtf8AreEscaped) {
  EXPECT_EQ(printable("a\x1b[2J\n\xff\xc2\x9b"), "a\\x1b[2J\\x0a\\xff\\xc2\\x9b");
  EXPECT_EQ(printable("größe 画像"), "größe 画像");
  EXPECT_EQ(printable_lines("a\nb\r"), "a\nb\\x0d");
}

TEST(Text, WideCharactersTakeTwoColumns) { EXPECT_EQ(display_width("é画像"), 5); }

TEST(Text, ShellWordsAreQuotedOnlyWhereNeeded) {
  EXPECT_EQ(shell_word("a/b.yaml"), "a/b.yaml");
  EXPECT_EQ(shell_word("it's $(x)"), "'it'\\''s $(x)'");
  EXPECT_EQ(shell_word(""), "''");
}

TEST(Text, WhereAListIsCutChangesItsHash) {
  EXPECT_NE(hash_parts({"ab", "c"}), hash_parts({"a", "bc"}));
  // Stores hold these hashes, so their form is fixed.
  const std::string large(5000, 'x');
  const std::string joined = "2:ab0:5000:" + large;
  EXPECT_EQ(hash_parts({"ab", "", large}), hash_bytes(std::as_bytes(std::span(joined))));
}

}  // namespace
}  // namespace decodebench
