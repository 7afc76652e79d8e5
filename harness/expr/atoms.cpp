#include "expr/atoms.h"

#include <set>

#include "base/format.h"
#include "expr/clauses.h"
#include "model/parameter.h"

namespace attest {
namespace {

// Fuzzed runs have as many seeds and lengths as cases.
constexpr size_t max_values = 600;

enum Cost { plain, derived, negated_number, backend, capability, platform, version, setting, kernel, arch, lane, seed };

class AtomMaker {
 public:
  AtomMaker(SubjectTable& table, Vocabulary vocabulary, const Hints& hints)
      : table_(table), vocabulary_(std::move(vocabulary)), hints_(hints) {}

  std::vector<Atom> make() {
    for (const Parameter& parameter : parameters()) add_parameter(parameter);
    add_shapes();
    for (const auto& [name, period] : hints_.periods) add_remainders(name, period);
    add_tests();
    add_facts();
    std::map<std::string, size_t> sizes;
    for (const Atom& atom : atoms_) sizes[atom.text()] = atom.rows.count();
    std::ranges::stable_sort(atoms_, {}, [&](const Atom& atom) { return std::pair(atom.cost, sizes[atom.text()]); });
    return std::move(atoms_);
  }

 private:
  void add(Atom atom) {
    if (!hints_.names.empty() && !contains(hints_.names, atom.name)) return;
    try {
      atom.rows = table_.select(Condition(atom.text(), {}, vocabulary_));
    } catch (const InputError&) {
      return;  // No rule file could say it either: a backend that is not installed here, or a secret.
    }
    if (atom.rows.any() && !atom.rows.all()) atoms_.push_back(std::move(atom));
  }

  Strings literals(const std::string& name) {
    Strings values;
    for (const size_t row : table_.samples(name)) values.push_back(literal_of(name, table_[row]));
    return values;
  }

  void add_equalities(const std::string& name, int cost) {
    for (const std::string& value : literals(name)) add({name, "==", value, cost});
    for (const std::string& value : literals(name)) add({name, "!=", value, cost});
  }

  void add_switch(const std::string& name, int cost) {
    add({name, "", name, cost});
    add({name, "", "not " + name, cost});
  }

  // A threshold stands at a value that was seen, so that it claims nothing about the gap; 0 and tile edges read better.
  void add_number(const std::string& name, int cost) {
    std::vector<double> values;
    for (const std::string& text : literals(name)) values.push_back(*parse_number(text));
    std::ranges::sort(values);
    for (size_t i = 0; i < values.size(); i += 1 + values.size() / max_values) {
      const std::string value = shortest(values[i]);
      add({name, "==", value, cost});
      add({name, "!=", value, std::max<int>(cost, negated_number)});
      if (i == 0) continue;
      const double below = values[i - 1];
      const bool edge = below == 0 || (below + 1 == values[i] && std::fmod(below, 8) == 0);
      add({name, edge ? ">" : ">=", edge ? shortest(below) : value, cost});
      add({name, values[i] == 0 ? "<" : "<=", values[i] == 0 ? value : shortest(below), cost});
    }
  }

  void add_parameter(const Parameter& parameter) {
    using Kind = Parameter::Kind;
    if (parameter.name == "ordinary") return;  // It names no cause.
    if (parameter.kind == Kind::boolean) return add_switch(parameter.name, plain);
    // To name whole steps says as little of other steps as a seed does.
    if (parameter.name == "seqs") {
      for (const char* sign : {"==", "!="}) add({parameter.name, sign, R"("")", plain});
      if (hints_.names.empty()) add_equalities(parameter.name, seed);
      return;
    }
    if (parameter.kind == Kind::choice || parameter.kind == Kind::text) return add_equalities(parameter.name, plain);
    add_number(parameter.name, parameter.name == "seed" ? seed : plain);
  }

  void add_shapes() {
    for (const char* sign : {"==", "!=", "<", ">", "<=", ">="}) add({"q_len", sign, "kv_len", derived});
    for (const char* keys : {"kv_len", "kv_len - 1"}) add({"window_left", "<", keys, derived});
    for (const char* sign : {"==", "!="}) {
      add({"q_heads", sign, "kv_heads", derived});
      add({"head_dim", sign, "v_head_dim", derived});
      add({"mask_dtype", sign, "dtype", derived});
      for (const char* size : {"q_len", "kv_len", "head_dim", "v_head_dim"}) {
        for (int tile = 2; tile <= 512; tile *= 2)
          add({size, "", formatted("{} % {} {} 0", size, tile, sign), derived});
      }
    }
  }

  void add_remainders(const std::string& name, int64_t period) {
    for (const char* sign : {"==", "!=", ">", "<"}) {
      for (int64_t remainder = 0; remainder < period; ++remainder)
        add({name, "", formatted("{} % {} {} {}", name, period, sign, remainder), derived});
    }
    // A short tail after whole tiles.
    for (int64_t most = 2; most < period - 1; ++most)
      add({name, "", formatted("0 < {} % {} <= {}", name, period, most), derived});
  }

  // Only names that failed: a suite may have many thousands. A parameterised test's instances share a stem.
  void add_tests() {
    std::set<std::string> suites, tests, stems;
    for (size_t row = 0; row < table_.size() && tests.size() < max_values; ++row) {
      const Result* result = table_[row].result;
      if (result == nullptr || !result->is_test() || !is_failure(result->outcome)) continue;
      suites.insert(result->suite);
      tests.insert(result->test);
      const size_t end = result->test.find_first_of("[/");
      if (end != std::string::npos && result->test.find_first_of("*?\\") > end)
        stems.insert(result->test.substr(0, end) + (result->test[end] == '[' ? "[[]*" : "/*"));
    }
    for (const std::string& name : suites) add({"suite", "==", quoted_literal(name), negated_number});
    for (const std::string& name : tests) add({"test", "==", quoted_literal(name), plain});
    for (const std::string& pattern : stems) add({"test", "matches", quoted_literal(pattern), derived});
  }

  void add_version(const std::string& name) {
    for (const size_t row : table_.samples(name)) {
      const std::string release = quoted_literal(split(*table_[row].fact(name), '+').front());
      for (const char* sign : {"<", ">="}) add({name, sign, release, version});
    }
  }

  void add_facts() {
    std::set<const Lane*> lanes;
    for (size_t row = 0; row < table_.size(); ++row) lanes.insert(table_[row].lane);
    lanes.erase(nullptr);
    std::set<std::string> names;
    for (const Lane* each : lanes) {
      for (const std::string& name : optional_facts(*each)) names.insert(name);
    }
    for (const std::string& name : names) {
      vocabulary_.declare(name);
      if (name.starts_with("caps.")) add_switch(name, capability);
      if (name.starts_with("version.")) add_version(name);
      if (name.starts_with("env.")) add_equalities(name, setting);
    }
    const std::pair<const char*, Cost> fixed[] = {
        {"backend", backend}, {"platform", platform}, {"profile", setting}, {"arch", arch}, {"lane", lane}};
    for (const auto& [name, cost] : fixed) add_equalities(name, cost);
    // That no kernel answered is the effect of a crash or an error, and would fit any other.
    for (const std::string& value : literals("kernel")) {
      if (value != quoted_literal("")) add({"kernel", "==", value, kernel});
    }
  }

  SubjectTable& table_;
  Vocabulary vocabulary_;
  const Hints& hints_;
  std::vector<Atom> atoms_;
};

}  // namespace

std::vector<Atom> make_atoms(SubjectTable& table, Vocabulary vocabulary, const Hints& hints) {
  return AtomMaker(table, std::move(vocabulary), hints).make();
}

}  // namespace attest
