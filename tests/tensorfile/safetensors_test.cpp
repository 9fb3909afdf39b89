#include "tensorfile/safetensors.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cmath>
#include <sstream>

#include "tensorfile/float16.hpp"
#include "tests/support/scratch.hpp"

namespace decodebench::tensorfile {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string file_of(const std::string& header, const std::string& data) {
  const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{header.size()});
  return std::string(length.data(), length.size()) + header + data;
}

std::string refusal_of(const std::string& contents) {
  const test::Scratch scratch;
  return test::message_of<Error>([&] { const Reader reader(scratch.write("f", contents)); });
}

TEST(Safetensors, WhatIsWrittenIsReadBack) {
  const std::vector<FloatTensor> tensors{{"a", {2, 1}, {1.5F, -2}}, {"marker", {0}, {}}};
  std::ostringstream contents;
  write(contents, tensors);
  const test::Scratch scratch;
  Reader reader(scratch.write("f", contents.str()));
  EXPECT_THAT(reader.entry("a").shape, ElementsAre(2, 1));
  EXPECT_THAT(reader.floats("a"), ElementsAre(1.5F, -2));
  EXPECT_TRUE(reader.floats("marker").empty());
}

TEST(Safetensors, HalvesAreWidenedAndOtherTypesLeftAlone) {
  const test::Scratch scratch;
  Reader reader(scratch.write("f", file_of(R"({"__metadata__": {"format": "pt"},
      "h": {"dtype": "F16", "shape": [1], "data_offsets": [0, 2]},
      "b": {"dtype": "BF16", "shape": [1], "data_offsets": [2, 4]},
      "q": {"dtype": "F8_E8M0", "shape": [2], "data_offsets": [4, 6]}})",
                                           "\x40\x3e\x20\xc0xx")));
  EXPECT_THAT(reader.floats("h"), ElementsAre(1.5625F));
  EXPECT_THAT(reader.floats("b"), ElementsAre(-2.5F));
  EXPECT_THAT(test::message_of<Error>([&] { reader.floats("q"); }), HasSubstr("as F8_E8M0"));
}

TEST(Safetensors, OnlyAFileInMemoryMayGiveATensorsAddress) {
  const float lent = 7;
  const std::string contents =
      file_of(R"({"a": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4], "address": )" +
                  std::to_string(std::bit_cast<std::uintptr_t>(&lent)) + "}}",
              std::string(4, '\0'));
  const test::Scratch scratch;
  EXPECT_THAT(Reader(scratch.write("f", contents)).floats("a"), ElementsAre(0));
  const int file = ::memfd_create("weights", MFD_CLOEXEC);
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  std::ofstream(path) << contents;
  EXPECT_THAT(Reader(path).floats("a"), ElementsAre(lent));
  ::close(file);
}

TEST(Safetensors, TheEdgesOfFp16AreExact) {
  EXPECT_EQ(from_fp16(0x0001), 0x1p-24F);
  EXPECT_EQ(from_fp16(0x7bff), 65504);
  EXPECT_EQ(from_fp16(0xfc00), -INFINITY);
  EXPECT_TRUE(std::isnan(from_fp16(0x7e00)));
}

TEST(Safetensors, OtherFilesAreNamedForWhatTheyAre) {
  EXPECT_THAT(refusal_of("version https://git-lfs.github.com/spec/v1\n"), HasSubstr("Git LFS"));
  EXPECT_THAT(refusal_of("PK\x03\x04 and so on"), HasSubstr("pickled"));
  EXPECT_THAT(refusal_of("\x80\x02 and so on"), HasSubstr("pickled"));
  EXPECT_THAT(refusal_of(""), HasSubstr("is empty"));
  EXPECT_THAT(refusal_of("<html>404</html>"), HasSubstr("not a safetensors file"));
}

TEST(Safetensors, DamageIsRefusedBeforeAnyTensorIsRead) {
  const auto with = [](const std::string& shape, const std::string& offsets) {
    return file_of(
        R"({"t": {"dtype": "F32", "shape": )" + shape + R"(, "data_offsets": )" + offsets + "}}",
        "12345678");
  };
  EXPECT_THAT(refusal_of(with("[4]", "[0, 16]")), HasSubstr("is truncated"));
  EXPECT_THAT(refusal_of(with("[4]", "[0, 16]").substr(0, 30)), HasSubstr("is truncated"));
  EXPECT_THAT(refusal_of(with("[3]", "[0, 8]")), HasSubstr("needs 12 bytes"));
  EXPECT_THAT(refusal_of(with("[-2]", "[0, 8]")), HasSubstr("not a whole number"));
  EXPECT_THAT(refusal_of(with("[2]", "[8, 0]")), HasSubstr("ends before it starts"));
  EXPECT_THAT(refusal_of(with("[4294967296, 4294967296]", "[0, 0]")),
              HasSubstr("impossibly large"));
  EXPECT_THAT(refusal_of(with("[[[[2]]]]", "[0, 8]")), HasSubstr("nested too deeply"));
  EXPECT_THAT(refusal_of(std::string(8, '\x7f') + "{}"), HasSubstr("the limit is"));
}

}  // namespace
}  // namespace decodebench::tensorfile
