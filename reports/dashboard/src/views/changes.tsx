import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { countsOf, stateNames, states } from "../cells.ts";
import { countOf, narrowed } from "../changes.ts";
import { laneAt, laneKey, lanesChosen, site, useFile } from "../data.ts";
import { counted, describeNight, whole } from "../format.ts";
import type { Change, ChangeKind, ChangePart, Lane } from "../model.ts";
import { NothingFits } from "../parts/advice.tsx";
import { Command } from "../parts/command.tsx";
import { LaneSelect, type Option, Search, Select, caseSearch } from "../parts/filters.tsx";
import { CaseLink, LaneLabel, LaneLink, Loading, RuleLink, StatusLabel } from "../parts/labels.tsx";
import { type Route, link } from "../route.ts";
import { parseSearch } from "../search.ts";

const kinds: { kind: ChangeKind; sign: string; heading: string; meaning?: string }[] = [
  { kind: "new", sign: "✕", heading: "Regressions", meaning: "They fail, and did not fail so in their run before." },
  {
    kind: "lost",
    sign: "∅",
    heading: "Newly lost coverage",
    meaning: "They were compared in their run before, and are not now.",
  },
  {
    kind: "first_run",
    sign: "+",
    heading: "Failing on a first run",
    meaning: "They fail under no rule, and have no earlier result on their lane.",
  },
  { kind: "growing", sign: "↗", heading: "Error growing" },
  { kind: "unexpected_pass", sign: "▲", heading: "Unexpected passes" },
  { kind: "excused", sign: "◆", heading: "Newly under a rule" },
  { kind: "flaky", sign: "↯", heading: "Flaky" },
  {
    kind: "on_trunk",
    sign: "=",
    heading: "Still failing",
    meaning: "They fail under no rule, as in their run before.",
  },
  { kind: "fixed", sign: "✓", heading: "Fixed" },
];

// With every kind on the page, so many causes of each keep it short.
const preview = 8;

const listedCases = 25;

function Part({ part }: { part: ChangePart }): VNode {
  const lane = laneAt(part.lane);
  const [example = "", ...others] = part.cases.slice(0, listedCases);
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
          {part.count > listedCases && <a href={link("cases", { lane: laneKey(lane) })}>All results of this lane</a>}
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
      ? [`Its last run was on ${describeNight(night)}, with ${counted(failure, "untracked failure")}.`]
      : []),
    ...(lane.status === "failing" && lane.problems.length > 0 && failure > 0
      ? [`${counted(failure, "case")} failed.`]
      : []),
    ...lane.problems.map((problem) => problem.replace(/\.?$/, ".")),
    ...lane.losses.map(({ since, text }) => `Since ${since}: ${text.replace(/\.?$/, ".")}`),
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
          <StatusLabel status={lane.status} /> <LaneLink lane={lane} /> {newsOf(lane).join(" ")}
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

/** Undefined until the files that a filter needs have come. */
function useNarrowed(route: Route): ((kind: ChangeKind) => Change[]) | undefined {
  const [search, isFiltered] = [route.get("q"), route.get("lane") !== "" || route.get("q") !== ""];
  const all = useFile(isFiltered ? "changes" : undefined);
  const ids = useFile(search === "" ? undefined : "ids");
  const parameters = useFile(search === "" ? undefined : "parameters");
  const rows = useMemo(() => new Map(ids?.map((id, row) => [id, row])), [ids]);
  if (!isFiltered) return (kind) => site.changes[kind]?.items ?? [];
  if (all === undefined || (search !== "" && (ids === undefined || parameters === undefined))) return undefined;
  const words = parseSearch(search, ids ?? [], parameters ?? []);
  return (kind) => narrowed(all[kind] ?? [], lanesChosen(route.get("lane")), words, rows);
}

export function Changes({ route }: { route: Route }): VNode {
  const lanes = lanesChosen(route.get("lane"));
  const chosen = route.get("kind");
  const isFiltered = route.get("lane") !== "" || route.get("q") !== "";
  const changesOf = useNarrowed(route);
  const sections = kinds.map((entry) => {
    const changes = changesOf?.(entry.kind) ?? [];
    const count = isFiltered ? countOf(changes) : (site.changes[entry.kind]?.total ?? 0);
    return { ...entry, changes, count, unlisted: count - countOf(changes) };
  });
  const shown = sections.filter(({ kind, changes }) => changes.length > 0 && (chosen === "" || chosen === kind));
  const isFirst = site.lanes.every((lane) => lane.nights.length < 2);
  return (
    <>
      <p class="muted">
        {isFirst
          ? "There is no earlier run to compare with."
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
        <Search route={route} name="q" label="Search" example={caseSearch} />
      </div>
      {changesOf === undefined && <Loading />}
      {changesOf !== undefined && shown.length === 0 && (
        <NothingFits
          route={route}
          text={
            isFiltered || chosen !== ""
              ? "No change fits these filters."
              : isFirst
                ? "No case failed without a rule."
                : "No result has changed."
          }
        />
      )}
      {shown.map(({ kind, heading, meaning, changes, unlisted }) => (
        <section key={kind} aria-label={heading}>
          <h2>
            {heading} <span class="muted">{meaning}</span>
          </h2>
          {changes.slice(0, chosen === "" ? preview : undefined).map((change, index) => (
            <Cause key={index} change={change} kind={kind} />
          ))}
          {chosen === "" && changes.length > preview && <a href={route.link({ kind })}>All {changes.length} causes</a>}
          {unlisted > 0 && (
            <p>{counted(unlisted, "result")} of smaller causes show once you search, or choose a lane.</p>
          )}
        </section>
      ))}
    </>
  );
}
