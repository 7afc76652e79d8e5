import type { VNode } from "preact";
import { countsOf, stateNames, states } from "../cells.ts";
import { laneAt, laneKey, lanesChosen, site } from "../data.ts";
import { counted, describeNight, whole } from "../format.ts";
import type { Change, ChangeKind, ChangePart, Lane } from "../model.ts";
import { Command } from "../parts/command.tsx";
import { LaneSelect, type Option, Search, Select, fitsSearch } from "../parts/filters.tsx";
import { CaseLink, LaneLabel, RuleLink, StatusLabel } from "../parts/labels.tsx";
import { type Route, link } from "../route.ts";

const kinds: { kind: ChangeKind; sign: string; heading: string }[] = [
  { kind: "new", sign: "✕", heading: "New failures" },
  { kind: "lost", sign: "∅", heading: "Lost coverage" },
  { kind: "growing", sign: "↗", heading: "Error growing" },
  { kind: "unexpected_pass", sign: "▲", heading: "Unexpected passes" },
  { kind: "excused", sign: "◆", heading: "Newly under a rule" },
  { kind: "flaky", sign: "↯", heading: "Flaky" },
  { kind: "on_trunk", sign: "=", heading: "Still failing" },
  { kind: "fixed", sign: "✓", heading: "Fixed" },
];

// With every kind on the page, so many causes of each keep it short.
const preview = 8;

function countOf(changes: Change[]): number {
  return changes.flatMap((change) => change.parts).reduce((sum, part) => sum + part.count, 0);
}

function Part({ part }: { part: ChangePart }): VNode {
  const lane = laneAt(part.lane);
  const [example = "", ...others] = part.cases;
  const [x, y] = new Set(part.condition?.match(/\w+(?= ([=!<>%]|in |not in ))/g));
  return (
    <div class="part">
      <p>
        <LaneLabel lane={lane} /> {part.count > 1 && `${counted(part.count, "case")}, such as `}
        <CaseLink id={example} lane={lane} />
        {part.count > 1 && part.command !== undefined && (
          <a class="aside" href={link("heatmap", { lane: laneKey(lane), measure: "new", x, y })}>
            Heat map
          </a>
        )}
      </p>
      {part.details.map((line) => (
        <p key={line} class="muted">
          {line}
        </p>
      ))}
      {part.command !== undefined && <Command text={part.command} />}
      {others.length > 0 && (
        <details>
          <summary>{whole(part.count - 1)} more</summary>
          <ul>
            {others.map((id) => (
              <li key={id}>
                <CaseLink id={id} lane={lane} />
              </li>
            ))}
          </ul>
          {part.count > part.cases.length && (
            <a href={link("cases", { lane: laneKey(lane) })}>All results of this lane</a>
          )}
        </details>
      )}
    </div>
  );
}

function Cause({ change, kind }: { change: Change; kind: ChangeKind }): VNode {
  const [first, ...others] = change.parts.map((part) => <Part key={part.lane} part={part} />);
  return (
    <article class={`card ${kind}`}>
      <h3>
        {change.title}{" "}
        <span class="muted">
          {counted(countOf([change]), "result")} on {counted(change.parts.length, "lane")}
        </span>
      </h3>
      {change.rule !== undefined && (
        <p>
          Rule <RuleLink rule={change.rule} issue={change.issue} />
        </p>
      )}
      {first}
      {others.length > 0 && (
        <details>
          <summary>
            Also on{" "}
            {change.parts
              .slice(1)
              .map((part) => laneKey(laneAt(part.lane)))
              .join(", ")}
          </summary>
          {others}
        </details>
      )}
    </article>
  );
}

function newsOf(lane: Lane): string[] {
  const night = lane.nights.at(-1);
  const { unexpected, failure } = countsOf(night);
  return [
    ...(lane.status === "stale" && night !== undefined
      ? [`Its last run was on ${describeNight(night)}, with ${counted(failure, "new failure")}.`]
      : []),
    ...(lane.status === "failing" && lane.problems.length > 0 && failure > 0
      ? [`${counted(failure, "case")} failed.`]
      : []),
    ...lane.problems.map((problem) => problem.replace(/\.?$/, ".")),
    ...(unexpected > 0 ? [`${counted(unexpected, "case")} passed against a rule.`] : []),
    ...(lane.differences.length > 0 && lane.status !== "stale"
      ? [`Since its run before, ${lane.differences.join(", ")}.`]
      : []),
  ];
}

function LaneNews({ lanes }: { lanes: Lane[] }): VNode | null {
  const news = lanes.filter((lane) => newsOf(lane).length > 0);
  if (news.length === 0) return null;
  return (
    <ul class="news" aria-label="News of the lanes">
      {news.map((lane) => (
        <li key={laneKey(lane)}>
          <StatusLabel status={lane.status} />{" "}
          <a href={link("cases", { lane: laneKey(lane) })}>
            <LaneLabel lane={lane} />
          </a>{" "}
          {newsOf(lane).join(" ")}
        </li>
      ))}
    </ul>
  );
}

function Tally({ lanes }: { lanes: Lane[] }): VNode {
  const parts = stateNames.toReversed().flatMap((state) => {
    const count = lanes.reduce((sum, lane) => sum + countsOf(lane.nights.at(-1))[state], 0);
    return count > 0 ? [`${whole(count)} ${states[state].tally}`] : [];
  });
  return (
    <p>
      Latest results: <a href={link("lanes")}>{parts.join(", ") || "none"}</a>.
    </p>
  );
}

function filtered(changes: Change[], lanes: number[], search: string): Change[] {
  return changes.flatMap((change) => {
    const words = (part: ChangePart): string =>
      [change.title, change.rule, laneKey(laneAt(part.lane)), ...part.details, ...part.cases].join(" ");
    const parts = change.parts.filter((part) => lanes.includes(part.lane) && fitsSearch(search, words(part)));
    return parts.length > 0 ? [{ ...change, parts }] : [];
  });
}

export function Changes({ route }: { route: Route }): VNode {
  const lanes = lanesChosen(route.get("lane"));
  const chosen = route.get("kind");
  const isFiltered = route.get("lane") !== "" || route.get("q") !== "";
  const sections = kinds.map((entry) => {
    const { items = [], total = 0 } = site.changes[entry.kind] ?? {};
    const changes = filtered(items, lanes, route.get("q"));
    return { ...entry, changes, count: isFiltered ? countOf(changes) : total, unlisted: total - countOf(items) };
  });
  const shown = sections.filter(({ kind, changes }) => changes.length > 0 && (chosen === "" || chosen === kind));
  const isFirst = site.lanes.every((lane) => lane.nights.length < 2);
  return (
    <>
      <p class="muted">
        {isFirst
          ? "There is no earlier run to compare with, so every failure under no rule is new."
          : "Each lane's latest run against its run before, by cause."}
      </p>
      <div class="totals">
        {sections.map(({ kind, sign, heading, count }) => (
          <a
            key={kind}
            class={count > 0 ? kind : "none"}
            aria-current={chosen === kind}
            href={route.link({ kind: chosen === kind ? "" : kind })}
          >
            <strong>
              <span aria-hidden="true">{sign}</span> {whole(count)}
            </strong>{" "}
            {heading}
          </a>
        ))}
      </div>
      <Tally lanes={lanes.map(laneAt)} />
      <LaneNews lanes={lanes.map(laneAt)} />
      <div class="filters">
        <LaneSelect route={route} />
        <Select
          route={route}
          name="kind"
          label="Kind"
          options={[["", "all kinds"], ...kinds.map(({ kind, heading }): Option => [kind, heading])]}
        />
        <Search route={route} name="q" label="Search" />
      </div>
      {shown.length === 0 && (
        <p>
          {isFiltered || chosen !== ""
            ? "No change fits these filters."
            : isFirst
              ? "No case failed anew."
              : "No result has changed."}
        </p>
      )}
      {shown.map(({ kind, heading, changes, unlisted }) => (
        <section key={kind} aria-label={heading}>
          <h2>{heading}</h2>
          {changes.slice(0, chosen === "" ? preview : undefined).map((change, index) => (
            <Cause key={index} change={change} kind={kind} />
          ))}
          {chosen === "" && changes.length > preview && <a href={route.link({ kind })}>All {changes.length} causes</a>}
          {unlisted > 0 && (
            <p>
              {counted(unlisted, "result")} of smaller causes are only under <a href={link("cases")}>Cases</a>.
            </p>
          )}
        </section>
      ))}
    </>
  );
}
