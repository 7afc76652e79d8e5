#pragma once

#include "base/input_error.h"

// Dates are held as YYYY-MM-DD, which sorts as text.
namespace attest {

/// Takes any usual spelling that has one meaning. Refuses 01/03/2027, whose order depends on the country. Throws
/// InputError.
std::string parse_date(std::string_view text, const Location& where);

/// Seconds since 1970, from ISO 8601. A time without a zone is in UTC.
std::optional<int64_t> parse_timestamp(std::string_view text);

/// In UTC and ISO 8601.
std::string timestamp_of(int64_t seconds);
inline std::string date_of(int64_t seconds) { return timestamp_of(seconds).substr(0, 10); }

/// Now.
std::string utc_timestamp();
inline std::string utc_date() { return utc_timestamp().substr(0, 10); }

}  // namespace attest
