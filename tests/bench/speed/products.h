#pragma once

#include <string>

namespace attest {

/// The oracle's float64 products for 1,024 queries and keys, against the DGEMM of the library at that path.
void time_products(const std::string& blas);

}  // namespace attest
