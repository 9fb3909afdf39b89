#include "tests/abi/layout.hpp"

#include <gtest/gtest.h>

namespace decodebench::test {

TEST(ReleasedHeaders, EveryFieldAndConstantIsWhereAndWhatItWas) {
  const Layout present = present_layout();
  for (const auto& [name, released] : released_layout())
    EXPECT_EQ(present.at(name), released) << name;
  EXPECT_EQ(present.at("dcb_plugin.build"), "4 at 4");
}

}  // namespace decodebench::test
