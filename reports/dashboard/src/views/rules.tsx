import type { VNode } from "preact";
import { site, useFile } from "../data.ts";
import { counted, hour, whole } from "../format.ts";
import type { Finding, Rule } from "../model.ts";
import { type Option, Search, Select, fitsSearch } from "../parts/filters.tsx";
import { Issue, Loading } from "../parts/labels.tsx";
import { PagedTable } from "../parts/table.tsx";
import { type Route, link } from "../route.ts";

const resets = { rule: "", page: "" };

const selections = [
  { key: "", label: "in use, or with findings", holds: (rule: Rule) => rule.hidden > 0 || rule.findings.length > 0 },
  { key: "problems", label: "with problems", holds: (rule: Rule) => rule.findings.some((finding) => finding.gates) },
  { key: "all", label: "all", holds: () => true },
] as const;

const orders = [
  { key: "", label: "results hidden", compare: (a: Rule, b: Rule) => b.hidden - a.hidden },
  { key: "age", label: "age", compare: (a: Rule, b: Rule) => (a.since ?? "9").localeCompare(b.since ?? "9") },
  { key: "id", label: "id", compare: (a: Rule, b: Rule) => a.id.localeCompare(b.id) },
] as const;

function FindingNote({ finding }: { finding: Finding }): VNode {
  return (
    <div class="finding">
      <strong class={finding.gates ? "state failure" : ""}>
        {finding.gates ? "Problem" : "Advice"}: {finding.kind}.
      </strong>{" "}
      {finding.message}
      {finding.suggestion !== undefined && (
        <details>
          <summary>Suggestion</summary>
          <pre>{finding.suggestion}</pre>
        </details>
      )}
    </div>
  );
}

function ruleRow(rule: Rule): VNode {
  const days = Math.max(0, Math.floor((Date.parse(site.built) - Date.parse(rule.since ?? "")) / 24 / hour));
  return (
    <tr key={rule.id}>
      <td class="wide">
        <strong>{rule.id}</strong> {rule.expect !== undefined && <span class="tag">{rule.expect}</span>}
        <p>{rule.reason}</p>
        <p class="muted">
          {rule.audited ? rule.where : "Results name it, but it is not among the rules that this site was given."}
        </p>
      </td>
      <td class="wide">
        {rule.issue !== undefined && <Issue issue={rule.issue} />}{" "}
        {rule.issue_state !== undefined && <span class="tag">{rule.issue_state}</span>}
      </td>
      <td class="narrow">
        {rule.since === undefined ? "unknown" : <span title={`since ${rule.since}`}>{counted(days, "day")}</span>}
        {rule.expires !== undefined && <p class="muted">expires {rule.expires}</p>}
      </td>
      <td class="narrow">
        {rule.hidden > 0 ? <a href={link("cases", { rule: rule.id })}>{counted(rule.hidden, "result")}</a> : "none"}
        {rule.cases > 0 && <p class="muted">matches {counted(rule.cases, "case")}</p>}
      </td>
      <td class="wide">
        {rule.findings.map((finding) => (
          <FindingNote key={finding.message} finding={finding} />
        ))}
      </td>
    </tr>
  );
}

export function Rules({ route }: { route: Route }): VNode {
  const rules = useFile("rules");
  if (rules === undefined) return <Loading />;
  const { holds } = selections.find(({ key }) => key === route.get("show")) ?? selections[0];
  const { compare } = orders.find(({ key }) => key === route.get("sort")) ?? orders[0];
  const wordsOf = (rule: Rule): string =>
    [rule.id, rule.issue, rule.reason, ...rule.findings.map(({ kind }) => kind)].join(" ");
  const only = route.get("rule");
  const shown = rules.filter((rule) =>
    only === "" ? holds(rule) && fitsSearch(route.get("q"), wordsOf(rule)) : rule.id === only,
  );
  const problems = rules.flatMap((rule) => rule.findings).filter((finding) => finding.gates);
  return (
    <>
      <p class="muted">
        Rules hide {whole(rules.reduce((sum, rule) => sum + rule.hidden, 0))} of the latest results. The audit finds{" "}
        {counted(problems.length, "problem")}.
      </p>
      <div class="filters">
        <Select
          route={route}
          name="show"
          label="Rules"
          resets={resets}
          options={selections.map(({ key, label }): Option => [key, label])}
        />
        <Select
          route={route}
          name="sort"
          label="Order"
          resets={resets}
          options={orders.map(({ key, label }): Option => [key, label])}
        />
        <Search route={route} name="q" label="Search" resets={resets} />
        {only !== "" && <a href={route.link(resets)}>Show the other rules too</a>}
      </div>
      <PagedTable
        route={route}
        empty={
          rules.length === 0
            ? "No rule was given: attest dashboard takes them from --expectations."
            : "No rule fits these filters."
        }
        head={["Rule", "Issue", "Age", "Hides", "Audit"]}
        items={shown.toSorted(compare)}
        row={ruleRow}
      />
    </>
  );
}
