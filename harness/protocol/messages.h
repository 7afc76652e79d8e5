#pragma once

#include <map>
#include <stdexcept>

#include "protocol/dtype.h"

// The worker protocol, as docs/protocol.md describes it: a worker sends Hello, then one Reply for each Call.
namespace attest {

constexpr int protocol_version = 1;
constexpr int channel_descriptor = 3;
constexpr int arena_descriptor = 4;

enum class Causal { none, top_left, bottom_right };
constexpr auto enum_names(Causal) { return name_list("none", "top_left", "bottom_right"); }

using Shape = std::vector<int64_t>;
using TextMap = std::map<std::string, std::string>;

/// What a worker knows about its device and libraries.
struct Facts {
  std::string platform;
  std::string arch;
  std::string device;
  std::map<std::string, bool> caps;
  TextMap versions;
  TextMap numerics;  ///< Process-wide switches that change results, such as TF32.
};

struct Hello {
  std::string absent;  ///< If not empty, why the backend cannot run on this machine.
  Facts facts;
  std::vector<std::string> features;   ///< What it takes beyond torch's forward signature.
  std::string forced_kernel;           ///< If not empty, every reply must name this kernel.
  std::vector<std::string> precision;  ///< The precision classes that it needs.
  TextMap default_numerics;            ///< Its flags before the profile or the kernel's own code set any.
  std::string supports;                ///< If not empty, a condition: other cases are unsupported, and are not sent.
  bool skip_probes = false;            ///< `supports` and `features` say all that it takes, so no probe is called.
  bool compiles = false;               ///< It builds a kernel for each model, so dense cases move to a few.
  int gpus = 0;                        ///< How many it could have chosen from, if it runs on one.
  /// The types of values and codes that it knows. It gets no other, and may still refuse these.
  std::vector<std::string> dtypes = {"f64", "f32", "f16", "bf16"};
  std::vector<std::string> code;  ///< The files that its kernel is made of. The SDKs add those that it has loaded.
  TextMap conventions;            ///< Such as {"empty_rows", "any"}.
  bool forbid_fallback = false;   ///< Then a reply that says `fell_back` is an error.
};

/// A strided view of a storage, which is a range of the arena.
struct TensorRef {
  DType dtype = DType::f32;
  Shape shape;
  Shape strides;       ///< In elements.
  int64_t offset = 0;  ///< In elements, from the start of the storage.
  int64_t storage_start = 0;
  int64_t storage_bytes = 0;
};

struct Attributes {
  Causal causal = Causal::none;
  std::optional<double> scale;
  bool enable_gqa = false;
  double dropout = 0;
  int64_t seed = 0;  ///< Equal seeds and shapes must give equal dropout masks.
  double softcap = 0;
  std::optional<int64_t> window_left;
  std::optional<int64_t> window_right;
  std::optional<int64_t> start_pos;
  std::optional<int64_t> max_seqlen_q;  ///< Of a packed call. Both may be only upper bounds.
  std::optional<int64_t> max_seqlen_k;
  std::map<std::string, double> features;  ///< The value of each parameter that needs a feature of the hello's.
};

struct Call {
  std::string case_id;
  std::string op = "sdpa";
  Attributes attributes;
  std::map<std::string, TensorRef> inputs;
  std::map<std::string, TensorRef> outputs;
  int64_t input_bytes = 0;  ///< The inputs lie in the arena's first bytes, the outputs after them.
  int64_t arena_bytes = 0;
  /// The first and the end byte of each range of the inputs that holds only zeros. Copying one would take gigabytes.
  std::vector<Shape> holes;
  /// Likewise, the whole pages that must fault while the kernel runs. The SDKs see to that.
  std::vector<Shape> guard_pages;
};

/// What the kernel returned under one name. A worker writes the values only if this is what the call asked for.
struct Produced {
  std::string dtype;
  Shape shape;
};

struct Reply {
  /// The last two are notices around a compilation, and come before the call's own reply.
  enum class Status { done, refused, error, compiling, compiled };

  Status status = Status::done;
  std::string message;
  std::string kernel;
  std::vector<std::string> route;
  std::map<std::string, Produced> outputs;
  bool fatal = false;      ///< The worker can serve no further call, as after a lost GPU context.
  TextMap left_changed;    ///< The numerics.NAME and env.NAME that the call left at these values. They are restored.
  bool fell_back = false;  ///< Another library's attention did the work.
  std::string reused;      ///< The output, if any, that lies where an earlier call's result did.
};
constexpr auto enum_names(Reply::Status) { return name_list("done", "refused", "error", "compiling", "compiled"); }

class ProtocolError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string encode(const Hello& hello);
std::string encode(const Call& call);
std::string encode(const Reply& reply);

/// These throw ProtocolError.
Hello decode_hello(std::string_view line);
Call decode_call(std::string_view line);
Reply decode_reply(std::string_view line);

}  // namespace attest
