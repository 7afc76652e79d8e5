// Generates the JSON Schemas of the two YAML formats. They describe the usual spellings; the readers take more.
#include "model/parameter.h"
#include "protocol/json_values.h"
#include "support/checks.h"

namespace attest {
namespace {

Json reference_to(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }
Json any_of(const std::vector<Json>& kinds) { return {{"anyOf", kinds}}; }
Json one_or_more(const Json& item) { return any_of({item, {{"type", "array"}, {"items", item}}}); }
Json of_type(const Json& type) { return {{"type", type}}; }

Json described(Json schema, const std::string& description) {
  schema["description"] = description;
  return schema;
}

Json a_text(const std::string& description) { return described(of_type("string"), description); }
Json a_condition(const std::string& description) { return described(of_type({"string", "boolean"}), description); }

Json map_of(const Json& properties, const Strings& required = {}) {
  Json schema = {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
  if (!required.empty()) schema["required"] = required;
  return schema;
}

// One line for each key and each definition, so that a change makes a readable diff.
std::string schema_file(const std::string& title, Json properties, const Json& definitions) {
  properties["version"] = {{"const", 1}, {"description", "The format's version."}};
  const auto lines_of = [](const Json& object) {
    Strings lines;
    for (const auto& item : object.items()) lines.push_back("\n  " + dump(item.key()) + ": " + dump(item.value()));
    return "{" + joined(lines, ",") + "\n }";
  };
  return "{\n \"$schema\": \"http://json-schema.org/draft-07/schema#\",\n \"title\": " + dump(title) +
         ",\n \"type\": \"object\",\n \"required\": [\"version\"],\n \"additionalProperties\": false,\n "
         "\"properties\": " +
         lines_of(properties) + ",\n \"definitions\": " + lines_of(definitions) + "\n}\n";
}

Json values_of(const Parameter& parameter) {
  using Kind = Parameter::Kind;
  Json words = parameter.choices;
  for (const auto& [spelling, choice] : parameter.spellings)
    words.push_back(spelling == "true" || spelling == "false" ? Json(spelling == "true") : Json(spelling));
  // To an editor's YAML, a choice such as -1e9 is a number.
  for (const std::string& choice : parameter.choices) {
    if (const auto number = parse_number(choice)) words.push_back(*number);
  }
  words.insert(words.end(), {"default", nullptr});
  Json listed = {{"enum", words}};
  if (parameter.kind == Kind::choice) return listed;
  if (parameter.kind == Kind::boolean) return any_of({of_type("boolean"), listed});
  if (parameter.kind == Kind::text) return of_type({"string", "integer", "array", "null"});
  const char* type = parameter.kind == Kind::real ? "number" : "integer";
  return any_of({{{"type", type}, {"minimum", parameter.min}, {"maximum", parameter.max}}, listed});
}

TEST(Schemas, ThatOfCasesFollowsTheParameterTable) {
  Json definitions, settings, axes;
  for (const Parameter& parameter : parameters()) {
    const std::string meaning = parameter.meaning + " Default: " + parameter.default_text + ".";
    definitions[parameter.name] = described(values_of(parameter), meaning);
    settings[parameter.name] = reference_to(parameter.name);
    axes[parameter.name] =
        described(one_or_more(any_of({reference_to(parameter.name), reference_to("settings")})), meaning);
  }
  definitions["settings"] = map_of(settings);
  settings["name"] = a_text("A label for reports and --filter.");
  settings["calls"] = {{"type", "integer"}, {"minimum", 0}, {"description", "How many recorded calls it stands for."}};
  definitions["case"] = map_of(settings);
  definitions["axes"] = map_of(axes);
  definitions["axes"]["additionalProperties"] = one_or_more(reference_to("settings"));
  definitions["matrix"] = map_of(
      {{"name", settings["name"]},
       {"defaults", reference_to("settings")},
       {"axes", reference_to("axes")},
       {"where", a_condition("Keeps the combinations for which it holds.")},
       {"cover", described({{"enum", {"all", "values", "pairs", "triples"}}}, "How many axes to cross at a time.")}},
      {"axes"});
  expect_generated_file(
      "schemas/cases.schema.json",
      schema_file("attest cases",
                  {{"include", one_or_more(a_text("A case file or a folder, from this file's folder."))},
                   {"move", described({{"type", "boolean"}}, "This file's cases may move into a lane's domain.")},
                   {"defaults", reference_to("settings")},
                   {"matrices", one_or_more(reference_to("matrix"))},
                   {"cases", one_or_more(any_of({reference_to("case"), a_text("A case id.")}))}},
                  definitions));
}

TEST(Schemas, ThatOfExpectationsFollowsTheOutcomes) {
  Strings outcomes = failure_names();
  outcomes.emplace_back("skip");
  const Json id = a_text("A name that is unique in this file."), reason = a_text("Why, in a sentence.");
  const Json rule = map_of(
      {{"id", id},
       {"when", a_condition("The cases and lanes that it covers.")},
       {"expect", described(one_or_more({{"enum", outcomes}}), "How they fail, or skip.")},
       {"sometimes", described(of_type("boolean"), "They may also pass.")},
       {"signature", described(one_or_more(of_type("string")), "Texts of which the failure's message must have one.")},
       {"max_error",
        described(of_type({"number", "string"}), "The largest error that is known, in multiples of the bound.")},
       {"max_wrong", described(of_type({"number", "string"}), "The part of an output's elements that may be wrong.")},
       {"cases", described({{"type", "integer"}, {"minimum", 1}}, "How many cases failed when it was written.")},
       {"issue", a_text("A URL, owner/repo#123, a tracker's key or a write-up.")},
       {"reason", reason},
       {"expires", a_text("The date from which `attest audit` complains, such as 2027-03-01.")}},
      {"id", "when", "expect", "issue"});
  const Json requirement =
      map_of({{"id", id},
              {"lanes", a_condition("The lanes that must meet it.")},
              {"when", a_condition("The cases that count.")},
              {"at_least", described({{"type", "integer"}, {"minimum", 1}}, "How many must be compared.")},
              {"reason", reason}},
             {"id"});
  expect_generated_file(
      "schemas/expectations.schema.json",
      schema_file("attest expectations",
                  {{"facts", one_or_more(a_text("A caps.NAME or version.NAME that your own workers report."))},
                   {"when", a_condition("The lanes to which this file applies.")},
                   {"rules", any_of({of_type("null"), one_or_more(reference_to("rule"))})},
                   {"require", one_or_more(reference_to("requirement"))}},
                  {{"rule", rule}, {"requirement", requirement}}));
}

}  // namespace
}  // namespace attest
