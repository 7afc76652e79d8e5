#pragma once

#include <memory>
#include <optional>

#include "base/file.h"

struct sqlite3;
struct sqlite3_stmt;

// What history needs of SQLite. A file that is no sound database gives an InputError, other faults a runtime_error.
namespace attest {

class Statement {
 public:
  /// Starts it anew with these values for its parameters.
  template <class... Values>
  Statement& with(const Values&... values) {
    reset();
    int index = 0;
    (bind(++index, values), ...);
    return *this;
  }
  /// Whether there is another row.
  bool step();
  /// Runs it to its end, and gives the first column of its first row.
  std::optional<int64_t> run();

  bool is_null(int column) const;
  int64_t integer(int column) const;
  std::string text(int column) const;

 private:
  friend class Database;
  struct Finalizer {
    void operator()(sqlite3_stmt* handle) const;
  };

  void reset();
  void bind(int index, std::optional<int64_t> value);
  void bind(int index, const std::string& value);

  const class Database* database_ = nullptr;
  std::unique_ptr<sqlite3_stmt, Finalizer> handle_;
};

class Database {
 public:
  /// Makes the file if there is none. An empty path gives a temporary database.
  explicit Database(Path path);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  const Path& path() const { return path_; }
  Statement prepare(const char* sql) const;
  /// Any number of statements.
  void execute(const std::string& sql) const;
  int64_t last_row() const;

 private:
  friend class Statement;
  struct Closer {
    void operator()(sqlite3* handle) const;
  };

  void check(int status) const;

  Path path_;
  std::unique_ptr<sqlite3, Closer> handle_;
};

/// All or nothing: it is undone unless commit() is reached, by the next opening if the process dies.
class Transaction {
 public:
  enum class Mode { read, write };

  Transaction(const Database& database, Mode mode) : database_(database) {
    database.execute(mode == Mode::write ? "BEGIN IMMEDIATE" : "BEGIN");
  }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() {
    try {
      if (is_open_) database_.execute("ROLLBACK");
    } catch (const std::exception&) {
      return;  // After some faults SQLite has rolled back by itself.
    }
  }

  void commit() {
    database_.execute("COMMIT");
    is_open_ = false;
  }

 private:
  const Database& database_;
  bool is_open_ = true;
};

}  // namespace attest
