#include "protocol/messages.h"

#include "protocol/json_fields.h"
#include "protocol/json_parser.h"

namespace attest {

void fields(Hello& hello, auto&& field) {
  field("absent", hello.absent);
  field("facts", hello.facts);
  field("features", hello.features);
  field("forced_kernel", hello.forced_kernel);
  field("precision", hello.precision);
  field("default_numerics", hello.default_numerics);
  field("supports", hello.supports);
  field("skip_probes", hello.skip_probes);
  field("compiles", hello.compiles);
  field("gpus", hello.gpus);
  field("dtypes", hello.dtypes);
  field("code", hello.code);
  field("conventions", hello.conventions);
  field("forbid_fallback", hello.forbid_fallback);
}

void fields(TensorRef& tensor, auto&& field) {
  field("dtype", tensor.dtype, Required{});
  field("shape", tensor.shape, Required{});
  field("strides", tensor.strides, Required{});
  field("offset", tensor.offset);
  field("storage_start", tensor.storage_start);
  field("storage_bytes", tensor.storage_bytes);
}

void fields(Attributes& attributes, auto&& field) {
  field("causal", attributes.causal);
  field("scale", attributes.scale);
  field("enable_gqa", attributes.enable_gqa);
  field("dropout", attributes.dropout);
  field("seed", attributes.seed);
  field("softcap", attributes.softcap);
  field("window_left", attributes.window_left);
  field("window_right", attributes.window_right);
  field("start_pos", attributes.start_pos);
  field("max_seqlen_q", attributes.max_seqlen_q);
  field("max_seqlen_k", attributes.max_seqlen_k);
  field("features", attributes.features);
}

void fields(Call& call, auto&& field) {
  field("case", call.case_id);
  field("op", call.op);
  field("attributes", call.attributes);
  field("inputs", call.inputs);
  field("outputs", call.outputs);
  field("input_bytes", call.input_bytes);
  field("arena_bytes", call.arena_bytes);
  field("holes", call.holes);
  field("guard_pages", call.guard_pages);
}

void fields(Produced& produced, auto&& field) {
  field("dtype", produced.dtype, Required{});
  field("shape", produced.shape, Required{});
}

void fields(Reply& reply, auto&& field) {
  field("status", reply.status, Required{});
  field("message", reply.message);
  field("kernel", reply.kernel);
  field("route", reply.route);
  field("outputs", reply.outputs);
  field("fatal", reply.fatal);
  field("left_changed", reply.left_changed);
  field("fell_back", reply.fell_back);
  field("reused", reply.reused);
}

namespace {

template <class Message>
Message decode(std::string_view line, const std::string& name) try {
  const Json json = parse_strictly(line, RepeatedKeys::allow);
  if (std::is_same_v<Message, Hello> && json.is_object() && json.value("protocol", Json()) != protocol_version) {
    throw ProtocolError("expected a hello with protocol " + std::to_string(protocol_version) + ", got protocol " +
                        dump(json.value("protocol", Json())));
  }
  Message message;
  read_json(json, message);
  return message;
} catch (const JsonError& error) {
  throw ProtocolError("expected a " + name + " in JSON, got: " + std::string(line.substr(0, 80)) + " (" + error.what() +
                      ")");
} catch (const std::invalid_argument& error) {
  throw ProtocolError(name + error.what());
}

}  // namespace

std::string encode(const Hello& hello) {
  Json json = as_json(hello);
  json["protocol"] = protocol_version;
  return dump(json);
}

std::string encode(const Call& call) { return dump(as_json(call)); }
std::string encode(const Reply& reply) { return dump(as_json(reply)); }

Hello decode_hello(std::string_view line) { return decode<Hello>(line, "hello"); }
Call decode_call(std::string_view line) { return decode<Call>(line, "call"); }
Reply decode_reply(std::string_view line) { return decode<Reply>(line, "reply"); }

}  // namespace attest
