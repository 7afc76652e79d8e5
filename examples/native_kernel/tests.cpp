#include <attest/gtest.h>

#include "kernel.h"

const bool added = attest::add_tests({.name = "MyKernel", .cases = {"smoke"}, .kernel = my_attention});
