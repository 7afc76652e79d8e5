#include "base/yaml.h"
#include "protocol/json_values.h"
#include "support/sandbox.h"

namespace attest {
namespace {

using Init = Sandbox;

// With the types that an editor's YAML gives to plain scalars.
Json as_an_editor_reads(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::null) return nullptr;
  if (node.kind == YamlNode::Kind::scalar) {
    const Json typed = Json::parse(node.text, nullptr, /*allow_exceptions=*/false);
    const bool is_quoted = contains("\"'", node.where.source->text.substr(node.where.offset, 1));
    return !is_quoted && (typed.is_number() || typed.is_boolean()) ? typed : Json(node.text);
  }
  Json json = node.kind == YamlNode::Kind::map ? Json::object() : Json::array();
  for (size_t i = 0; i < node.items.size(); ++i)
    (json.is_object() ? json[node.keys[i].text] : json[i]) = as_an_editor_reads(node.items[i]);
  return json;
}

TEST_F(Init, OverwritesNothing) {
  write("team é/cases/ours.yaml", "mine");
  EXPECT_TRUE(mentions(expect_status(0, "attest init 'team é'"),
                       {"Kept team é/cases/ours.yaml", "Wrote team é/expectations/ours.yaml"}));
  EXPECT_EQ(read("team é/cases/ours.yaml"), "mine");
  expect_status(2, "attest init other --backend no-such");
  EXPECT_FALSE(exists(folder / "other"));
}

TEST_F(Init, TheFirstRuleIsForOneBackendAndEachRedRunSaysWhatToDo) {
  const std::string run = "attest run sdpa:q_len=3 sdpa:q_len=3,seed=1 sdpa --backend ";
  write("k.py",
        "import os, torch\ndef f(q, k, v):\n"
        "    return torch.nn.functional.scaled_dot_product_attention(q, k, v) + (q.shape[2] == 3 and not "
        "os.path.exists('fixed'))\n");
  expect_status(1, "attest init && " + run + "python:k.py:f");
  expect_status(0, "attest expect add attest-out --issue generated/data#1 && " + run + "torch-cpu-math");
  EXPECT_TRUE(
      mentions(expect_status(1, run + "python:./k.py:f"), {"is for python:k.py:f, which is spelled otherwise"}));
  EXPECT_TRUE(mentions(expect_status(1, "touch fixed && " + run + "python:k.py:f"),
                       {"2 results passed although", "attest expect prune attest-out"}));
}

TEST_F(Init, ItsWorkflowPassesTheBackendWordForWord) {
  const std::string backend = "exec:./it's \"a\" $HOME: #1";
  expect_status(0, "attest init --supports 'q_len > 1' --device cuda --backend " + shell_quoted(backend));
  const YamlNode workflow = parse_yaml(read_text_file(folder / ".github/workflows/attest.yml"));
  std::string script = "attest() { printf '%s|' \"$@\"; }\n";
  for (const char* name : {"SUITE", "LANES"})
    script += std::string(name) + "=" + shell_quoted(workflow.find("env")->optional_text(lowercase(name))) + "\n";
  for (const YamlNode& step : workflow.find("jobs")->find("gate")->find("steps")->items) {
    if (step.optional_text("name") == "Run") write("step.sh", script + step.optional_text("run"));
  }
  EXPECT_TRUE(mentions(expect_status(0, "bash step.sh"),
                       {"run|pr|cases|--backend|" + backend + "|--device|cuda|--supports|q_len > 1|"}));
}

TEST_F(Init, ItsSchemasTakeEveryShippedFileAndRefuseMistakes) {
  expect_status(0, "attest init");
  const auto validation = [&](const std::string& kind, const std::vector<Path>& files) {
    Json all = Json::array();
    for (const Path& file : files) all.push_back(as_an_editor_reads(parse_yaml(read_text_file(file))));
    write("all.json", dump(all));
    return "python3 -c 'import json, jsonschema; schema = json.load(open(\".attest/" + kind +
           ".schema.json\")); [jsonschema.validate(file, schema) for file in json.load(open(\"all.json\"))]'";
  };
  for (const std::string kind : {"cases", "expectations"}) {
    std::vector<Path> files = yaml_files(source_path(kind));
    files.insert(files.end(), {folder / kind / "ours.yaml", source_path("tests/formats/v1/" + kind + ".yaml")});
    expect_status(0, validation(kind, files));
  }
  write("bad.yaml", "version: 1\nmatrices: [{axes: {dtype: [f17]}}]");
  EXPECT_TRUE(mentions(expect_status(1, validation("cases", {folder / "bad.yaml"})), {"ValidationError"}));
  write("bad.yaml", "version: 1\nrules: [{id: a, when: true, expect: pass, issue: A-1}]");
  EXPECT_TRUE(mentions(expect_status(1, validation("expectations", {folder / "bad.yaml"})), {"ValidationError"}));
}

}  // namespace
}  // namespace attest
