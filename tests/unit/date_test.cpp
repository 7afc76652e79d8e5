#include "base/date.h"

#include "support/checks.h"

namespace attest {
namespace {

TEST(Timestamps, AreReadInAnyZone) {
  for (const char* text :
       {"2027-03-01T02:00:00Z", "2027-03-01 03:00:00.25+01:00", "2027-02-28T21:00-0500", "2027-03-01t02:00:00"})
    EXPECT_EQ(timestamp_of(parse_timestamp(text).value_or(0)), "2027-03-01T02:00:00Z") << text;
  for (const char* text : {"", "01/03/2027", "2027-03-01T25:00", "2027-03-01 soon"})
    EXPECT_FALSE(parse_timestamp(text)) << text;
}

TEST(Dates, WithTheYearLastAreTakenIfTheyHaveOneMeaning) {
  for (const char* text : {"25/03/2027", "3/25/2027", "25.3.2027", "03-25-2027"})
    EXPECT_EQ(parse_date(text, {}), "2027-03-25");
  EXPECT_TRUE(mentions(input_error_of([] { parse_date("01/03/2027", {}); }), {"ambiguous: 2027-03-01 or 2027-01-03"}));
  EXPECT_TRUE(mentions(input_error_of([] { parse_date("25/03/27", {}); }), {"expected a date"}));
}

}  // namespace
}  // namespace attest
