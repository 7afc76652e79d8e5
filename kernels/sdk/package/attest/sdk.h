#pragma once

// All that a worker in C++ needs.
#include "sdk/attention.h"
#include "sdk/step.h"
