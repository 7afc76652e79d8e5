#include "run/digest.h"

#include <boost/crc.hpp>

#include "base/format.h"

namespace attest {
namespace {

using Crc64 = boost::crc_optimal<64, 0x42f0e1eba9ea3693, ~uint64_t{0}, ~uint64_t{0}, true, true>;

// NaNs differ in sign and payload from one processor to the next.
uint64_t bits_at(const Tensor& tensor, const Index& index) {
  uint64_t bits = ~uint64_t{0};
  if (!std::isnan(tensor.at(index))) std::memcpy(&bits, tensor.address(index), size_of(tensor.dtype));
  return bits;
}

template <class Visit>
void for_each_element(const Index& shape, Visit visit) {
  for_each_row(shape, [&](int64_t b, int64_t h, int64_t s) {
    for (int64_t d = 0; d < shape[3]; ++d) visit(Index{b, h, s, d});
  });
}

}  // namespace

void clear_padding(const Case& c, const Outputs& outputs) {
  for (const auto& [name, tensor] : outputs) {
    if (!c.varlen || name == "dmask") continue;
    const std::vector<double> zeros(tensor.shape[3]);
    for_each_row(tensor.shape, [&](int64_t b, int64_t h, int64_t s) {
      const Lengths lengths = sequence_lengths(c, b);
      if (s >= (name == "dk" || name == "dv" ? lengths.keys : lengths.queries)) tensor.write_row(b, h, s, zeros);
    });
  }
}

TextMap digests_of(const Outputs& outputs) {
  static_assert(std::endian::native == std::endian::little);
  TextMap digests;
  for (const auto& [name, tensor] : outputs) {
    Crc64 crc;
    for_each_element(tensor.shape, [&](const Index& index) {
      const uint64_t bits = bits_at(tensor, index);
      crc.process_bytes(&bits, size_of(tensor.dtype));
    });
    digests[name] = formatted("{:016x}", crc.checksum());
  }
  return digests;
}

std::string describe_difference(const Outputs& first, const Outputs& second) {
  Strings parts;
  for (const auto& [name, tensor] : first) {
    const Tensor& other = second.at(name);
    int64_t count = 0;
    double largest = -1;
    Index at{};
    for_each_element(tensor.shape, [&](const Index& index) {
      if (bits_at(tensor, index) == bits_at(other, index)) return;
      ++count;
      const double distance = std::abs(tensor.at(index) - other.at(index));
      if (distance <= largest || std::isnan(largest)) return;
      largest = distance;
      at = index;
    });
    if (count == 0) continue;
    parts.push_back(formatted("{}: {} of {} elements differ, by up to {:.2g} at [{},{},{},{}]", name, count,
                              element_count(tensor.shape), largest, at[0], at[1], at[2], at[3]));
  }
  return joined(parts, "; ");
}

}  // namespace attest
