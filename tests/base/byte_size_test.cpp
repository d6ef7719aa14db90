#include "base/byte_size.h"

#include <gtest/gtest.h>

namespace gaussmith::test {
namespace {

TEST(ByteSize, TakesDecimalsAndUnitsHoweverSpelt) {
  for (const char* text : {"1.5G", "1536M", "1.5gb", "1.5 GiB", "1572864k"})
    EXPECT_EQ(parse_byte_size(text), 1536 << 20) << text;
  EXPECT_EQ(parse_byte_size(".5T"), int64_t{1} << 39);
}

TEST(ByteSize, RefusesAllElse) {
  for (const char* text : {"", "4", "4B", "G", "1,5G", "-1G", "nanG", "infG", "1e9T", "4Gs", "4X"})
    EXPECT_EQ(parse_byte_size(text), std::nullopt) << text;
}

}  // namespace
}  // namespace gaussmith::test
