#include "history/sqlite.h"

#include <dlfcn.h>
#include <sqlite3.h>

#include "base/format.h"

namespace attest {
namespace {

constexpr int lock_wait_milliseconds = 600'000;

// Linking it would slow every start, and keep a copied attest from starting on a machine without it.
void* find_function(const char* name) {
  static void* const library = [] {
    void* usual = dlopen("libsqlite3.so.0", RTLD_NOW);
    return usual != nullptr ? usual : dlopen(ATTEST_SQLITE_FOLDER "/libsqlite3.so.0", RTLD_NOW);
  }();
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr)
    throw std::runtime_error("history and the dashboard need SQLite's libsqlite3.so.0, which cannot be loaded here");
  return function;
}

#define SQLITE(name)                                                                                           \
  ([] {                                                                                                        \
    static const auto function = reinterpret_cast<decltype(&sqlite3_##name)>(find_function("sqlite3_" #name)); \
    return function;                                                                                           \
  }())

}  // namespace

void Statement::Finalizer::operator()(sqlite3_stmt* handle) const { SQLITE(finalize)(handle); }
void Statement::reset() { SQLITE(reset)(handle_.get()); }

void Statement::bind(int index, std::optional<int64_t> value) {
  database_->check(value ? SQLITE(bind_int64)(handle_.get(), index, *value) : SQLITE(bind_null)(handle_.get(), index));
}

void Statement::bind(int index, const std::string& value) {
  database_->check(
      SQLITE(bind_text64)(handle_.get(), index, value.data(), value.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

bool Statement::step() {
  const int status = SQLITE(step)(handle_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_->check(status);
  return status == SQLITE_ROW;
}

bool Statement::is_null(int column) const { return SQLITE(column_type)(handle_.get(), column) == SQLITE_NULL; }
int64_t Statement::integer(int column) const { return SQLITE(column_int64)(handle_.get(), column); }

std::string Statement::text(int column) const {
  const auto* start = reinterpret_cast<const char*>(SQLITE(column_text)(handle_.get(), column));
  return start == nullptr ? "" : std::string(start, SQLITE(column_bytes)(handle_.get(), column));
}

void Database::Closer::operator()(sqlite3* handle) const { SQLITE(close_v2)(handle); }

Database::Database(Path path) : path_(std::move(path)) {
  // An absolute path cannot be taken for ":memory:" or a URI.
  const std::string name = path_.empty() ? "" : absolute(path_).string();
  sqlite3* handle = nullptr;
  const int status =
      SQLITE(open_v2)(name.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  check(status);
  SQLITE(busy_timeout)(handle, lock_wait_milliseconds);
}

void Database::check(int status) const {
  if (status == SQLITE_OK) return;
  const std::string message =
      formatted("{}: {}", path_.empty() ? "the temporary history" : path_.string(), SQLITE(errmsg)(handle_.get()));
  if (status == SQLITE_NOTADB) throw InputError(message + "; expected a history that attest made");
  if (status == SQLITE_CORRUPT || status == SQLITE_CANTOPEN || status == SQLITE_READONLY) throw InputError(message);
  throw std::runtime_error(message);
}

Statement Database::prepare(const char* sql) const {
  sqlite3_stmt* handle = nullptr;
  check(SQLITE(prepare_v2)(handle_.get(), sql, -1, &handle, nullptr));
  Statement statement;
  statement.database_ = this;
  statement.handle_.reset(handle);
  return statement;
}

void Database::execute(const std::string& sql) const {
  check(SQLITE(exec)(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}
int64_t Database::last_row() const { return SQLITE(last_insert_rowid)(handle_.get()); }

std::optional<int64_t> Statement::run() {
  if (!step()) return std::nullopt;
  const std::optional<int64_t> value = is_null(0) ? std::nullopt : std::optional(integer(0));
  while (step()) continue;
  return value;
}

}  // namespace attest
