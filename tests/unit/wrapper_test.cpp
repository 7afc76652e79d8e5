#include "worker/wrapper.h"

#include "support/checks.h"

namespace attest {
namespace {

using enum Outcome;

Strings lines_of(std::string_view printed) {
  ToolLines lines;
  for (const char c : printed) lines.add({&c, 1});
  return lines.take();
}

Outcome outcome_of(std::string_view printed, int status = 0, std::string_view start_up = "", Outcome own = pass) {
  const auto finding = tool_judgement({lines_of(start_up), lines_of(printed), Exit{"", status}}, {own});
  return finding ? finding->outcome : own;
}

TEST(Wrapper, ACleanSummaryOrTheKernelsOwnPrintingChangesNothing) {
  EXPECT_EQ(outcome_of("========= COMPUTE-SANITIZER\n========= ERROR SUMMARY: 0 errors\n"), pass);
  EXPECT_EQ(outcome_of("Invalid plan, made anew\n==== Invalid ====\nx == 1 Invalid \n"), pass);
}

TEST(Wrapper, AFindingIsTheOutcome) {
  EXPECT_EQ(outcome_of("========= Invalid __global__ write of size 4 bytes\n", 0, "", error), corruption);
  EXPECT_EQ(outcome_of("========= Warning: Race reported between Write access at f+0x20 in a.cu:92\n"),
            nondeterministic);
  EXPECT_EQ(outcome_of("unfinished line==77== Use of uninitialised value of size 8\n"), corruption);
}

TEST(Wrapper, AFindingOfAnUnknownKindOrAFailingToolIsAnError) {
  EXPECT_EQ(outcome_of("========= Leaked 8 bytes at 0x1\n========= ERROR SUMMARY: 1 error\n"), error);
  EXPECT_EQ(outcome_of("", 9), error);
}

TEST(Wrapper, StartUpNoiseAndHandledApiErrorsAreNotTheCases) {
  EXPECT_EQ(outcome_of("==7== ERROR SUMMARY: 3 errors from 1 contexts\n", 9, "==7== Invalid read of size 8\n"), pass);
  EXPECT_EQ(outcome_of("========= Program hit cudaErrorNotReady (error 600)\n========= ERROR SUMMARY: 1 error\n"),
            pass);
}

TEST(Wrapper, AToolThatCheckedNothingGivesNoPass) {
  EXPECT_EQ(outcome_of("", 0, "========= Error: Device not supported. Please refer to the documentation\n"), not_run);
  EXPECT_EQ(outcome_of("========= Error: Target application terminated before first instrumented API call\n", 255),
            not_run);
  EXPECT_EQ(outcome_of("========= Error: process didn't terminate successfully\n", 1, "", crash), crash);
}

}  // namespace
}  // namespace attest
