#include "core/protocol/messages.hpp"

#include <gtest/gtest.h>

namespace decodebench::protocol {
namespace {

bool is_taken(std::string received) {
  try {
    return take_reply(received).has_value();
  } catch (const Failure&) {
    return false;
  }
}

TEST(Frames, OneIsTakenOnlyWhenWholeAndUnchanged) {
  const std::string frame = encode(Reply(Failure(Status::wrong, "why")));
  EXPECT_TRUE(is_taken(frame));
  for (std::size_t place = 0; place < frame.size(); ++place) {
    EXPECT_FALSE(is_taken(frame.substr(0, place)));
    std::string changed = frame;
    changed[place] ^= 1;
    EXPECT_FALSE(is_taken(changed)) << place;
  }
}

TEST(Frames, StrayBytesAreNeverDecoded) {
  // From fuzzing: a negative real in place of the message's kind.
  std::string stray("\x28\0\0\0\x92\xca\xca\xca\xca\xca\xd9\x20", 12);
  stray += std::string(32, 'x');
  EXPECT_THROW(take_reply(stray), Failure);
}

}  // namespace
}  // namespace decodebench::protocol
