#include "core/base/text.hpp"

#include <gtest/gtest.h>

#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "tests/support/scratch.hpp"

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

TEST(Text, RepairingUtf8KeepsTheBytesAroundABadOne) {
  EXPECT_EQ(valid_utf8("\"caf\xe9\" größe \xe7\x94"), "\"caf?\" größe ??");
}

TEST(Text, AByteOrderMarkPicksTheEncodingAndIsDropped) {
  using namespace std::string_literals;
  const test::Scratch scratch;
  const auto text_of = [&](const std::string& bytes) {
    return read_text(scratch.write("file", bytes), bytes.size());
  };
  EXPECT_EQ(text_of("\xef\xbb\xbfx😀"), "x😀");
  EXPECT_EQ(text_of("\xff\xfex\0\x3d\xd8\x00\xde"s), "x😀");
  EXPECT_EQ(text_of("\xfe\xff\0x\xd8\x3d\xde\x00"s), "x😀");
  EXPECT_EQ(text_of("\xff\xfe"), "");
  // The file was cut off inside its last character.
  EXPECT_EQ(text_of("\xff\xfex\0\x3d\xd8\x00"s), "x");
}

TEST(Text, SplittingLeavesOutEmptyParts) {
  EXPECT_EQ(split(":a::bc:", ':'), (std::vector<std::string>{"a", "bc"}));
  EXPECT_TRUE(split("", ':').empty());
}

TEST(Text, WideCharactersTakeTwoColumns) { EXPECT_EQ(display_width("é画像"), 5); }

TEST(Text, ShellWordsAreQuotedOnlyWhereNeeded) {
  EXPECT_EQ(shell_quote("a/b.yaml"), "a/b.yaml");
  EXPECT_EQ(shell_quote("it's $(x)"), "'it'\\''s $(x)'");
  EXPECT_EQ(shell_quote(""), "''");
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
