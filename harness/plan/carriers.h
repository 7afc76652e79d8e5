#pragma once

#include "expr/condition.h"
#include "model/quantisation.h"
#include "model/settings.h"

// The carrier values that models use. Probes try these, and cases move to them.
namespace attest {

struct HeadSizes {
  int64_t qk = 0;
  int64_t v = 0;
  auto operator<=>(const HeadSizes&) const = default;
};

struct HeadCounts {
  int64_t q = 0;
  int64_t kv = 0;
  auto operator<=>(const HeadCounts&) const = default;
};

constexpr DType usual_types[] = {DType::f32, DType::f16, DType::bf16, DType::f64};
constexpr HeadSizes usual_sizes[] = {{64, 64}, {128, 128}, {256, 256}, {32, 32},   {96, 96},   {80, 80},
                                     {72, 72}, {160, 160}, {192, 192}, {112, 112}, {192, 128}, {576, 512}};
constexpr HeadCounts usual_heads[] = {{1, 1},  {2, 2},  {4, 4},  {8, 8},  {12, 12}, {16, 16}, {32, 32}, {2, 1},
                                      {4, 1},  {4, 2},  {8, 1},  {8, 2},  {8, 4},   {16, 1},  {16, 2},  {16, 4},
                                      {16, 8}, {28, 4}, {32, 4}, {32, 8}, {64, 8},  {128, 1}};
constexpr int64_t usual_pages[] = {16, 32, 64, 128, 256, 1};

struct Model {
  DType type{};
  HeadSizes sizes;
  HeadCounts heads;
};
/// Most serving steps of the suites have one of these, so a lane that compiles has their kernels anyway.
constexpr Model few_models[] = {
    {DType::bf16, {128, 128}, {4, 2}}, {DType::f16, {64, 64}, {4, 4}}, {DType::bf16, {256, 256}, {2, 1}}};

/// For a lane that takes none of the usual ones.
std::vector<HeadSizes> rare_sizes();
/// All but the unquantised one.
std::vector<Format> usual_formats();

Alteration setting(Format format);
Alteration setting(DType type, HeadSizes sizes);
Alteration setting(HeadCounts heads);

/// Whether a move may change that parameter.
bool follows_carriers(const std::string& name);
/// False only if no move could make the condition hold.
bool may_hold_after_a_move(const Condition& condition, const Subject& subject);
/// False only if the condition holds at none of the carriers above.
bool may_hold_at_some_carriers(const Condition& condition);

}  // namespace attest
