#include "record/recorded_call.h"

#include <fstream>

#include "base/json_input.h"
#include "model/impossible.h"
#include "model/settings.h"
#include "record/views.h"

namespace attest {
namespace {

TextMap settings_in(const Json& json) {
  TextMap settings;
  const Json given = json.value("settings", Json::object());
  for (const auto& [name, value] : given.items()) {
    if (!value.is_null()) settings[name] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return settings;
}

RecordedView view_in(const Json& call, const char* name) {
  const Json& tensor = call.at("tensors").at(name);
  return {tensor.at("shape").get<std::vector<int64_t>>(), tensor.at("strides").get<std::vector<int64_t>>()};
}

Case case_of(const Json& call) {
  TextMap settings = settings_in(call);
  const RecordedView q = view_in(call, "q"), k = view_in(call, "k"), v = view_in(call, "v");
  if (call.contains("queries")) {
    std::vector<Lengths> lengths(call.at("queries").size());
    for (size_t i = 0; i < lengths.size(); ++i) lengths[i] = {call.at("queries").at(i), call.at("keys").at(i)};
    settings["seqs"] = Sequences(lengths).text();
    settings.merge(step_settings(q, k, v, settings.contains("page_size")));
  } else {
    settings.merge(dense_settings(q, k, v));
    if (settings.contains("mask")) settings.merge(mask_settings(view_in(call, "mask"), q, k));
  }
  Case c = with_settings({}, settings);
  // A model computes the usual scale in its own way.
  if (std::abs(c.scale / c.default_scale() - 1) < 1e-7) c.scale = c.default_scale();
  if (const auto impossible = why_impossible(c)) throw InputError(impossible->reason);
  return c;
}

void read_log(const Path& file, Recording& recording) {
  std::map<int64_t, RecordedCall> calls;
  std::map<int64_t, std::string> unstated;
  std::ifstream stream(file);
  for (std::string text; std::getline(stream, text);) {
    const Json line = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    if (!line.contains("id")) {
      ++recording.problems[line.contains("problem") ? line.at("problem") : "their record is cut short"];
      continue;
    }
    RecordedCall& call = calls[line.at("id")];
    ++call.count;
    try {
      if (line.contains("call")) call.c = case_of(line.at("call"));
    } catch (const InputError& error) {
      unstated[line.at("id")] = first_line(error.what());
    }
    if (const Json* sample = find_member(line, "sample")) {
      call.samples.push_back({.peak = sample->value("peak", 0.0),
                              .settings = settings_in(*sample),
                              .has_empty_rows = sample->value("has_empty_rows", false)});
      if (sample->contains("spread")) call.samples.back().spread = sample->at("spread").get<double>();
    }
  }
  for (auto& [id, call] : calls) {
    if (unstated.contains(id))
      recording.problems[unstated[id]] += call.count;
    else
      recording.calls.push_back(std::move(call));
  }
}

}  // namespace

Case with_settings(const Case& c, const TextMap& settings) {
  Settings all = settings_of(c);
  for (const auto& [name, text] : settings) {
    const Location where = start_of_text(name, text);
    all.push_back(parse_setting(parameter_index(name, where), text, where));
  }
  return resolve(all);
}

Recording read_recording(const Path& folder) {
  Recording recording;
  for (const Path& file : files_under(folder, {".jsonl"})) read_log(file, recording);
  return recording;
}

}  // namespace attest
