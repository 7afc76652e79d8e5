import type { VNode } from "preact";
import { states } from "../cells.ts";
import { conformanceOf, featureName } from "../conformance.ts";
import { laneAt, laneKey, lanesChosen, useFile } from "../data.ts";
import { time } from "../format.ts";
import type { Lane, Trigger, TriggerCounts } from "../model.ts";
import { NothingFits } from "../parts/advice.tsx";
import { CopyButton } from "../parts/command.tsx";
import { LaneSelect } from "../parts/filters.tsx";
import { LaneLink, Loading, StateLabel, StatusLabel } from "../parts/labels.tsx";
import { type Route, link } from "../route.ts";

interface Column {
  lane: Lane;
  counts: TriggerCounts[];
}

export function FeatureCell({ lane, trigger, counts }: { lane: Lane; trigger: string; counts: TriggerCounts }): VNode {
  return (
    <a href={link("cases", { lane: laneKey(lane), trigger })}>
      <StateLabel {...conformanceOf(counts)} />
    </a>
  );
}

const escaped = (text: string): string => text.replaceAll(/[\\`*_[\]<>|&!~]/g, String.raw`\$&`).replaceAll("\n", " ");

function markdownOf(triggers: Trigger[], columns: Column[]): string {
  const row = (cells: string[]): string => `| ${cells.map(escaped).join(" | ")} |`;
  const heads = columns.map(({ lane }) => laneKey(lane) + (lane.simulated ? " (simulated)" : ""));
  const cell = (counts: TriggerCounts | undefined): string =>
    counts === undefined ? "" : `${states[conformanceOf(counts).state].sign} ${conformanceOf(counts).text}`;
  return [
    row(["feature", ...heads]),
    `|${"---|".repeat(columns.length + 1)}`,
    row(["run of", ...columns.map(({ lane }) => time(lane.nights.at(-1)?.started ?? ""))]),
    ...triggers.map(({ name }, index) => row([featureName(name), ...columns.map(({ counts }) => cell(counts[index]))])),
  ].join("\n");
}

export function Features({ route }: { route: Route }): VNode {
  const [scopes, triggers] = [useFile("scopes"), useFile("triggers")];
  if (scopes === undefined || triggers === undefined) return <Loading />;
  const columns = lanesChosen(route.get("lane"))
    .map((index) => ({ lane: laneAt(index), counts: scopes[index]?.triggers ?? [] }))
    .filter(({ counts }) => counts.length > 0);
  return (
    <>
      <p class="muted">
        Each lane's latest results, for the cases that have each feature. A case has several, and a failure counts for
        all of them. Where none fails, the cases that did not pass were refused or skipped.
      </p>
      <div class="filters">
        <LaneSelect route={route} />
        {columns.length > 0 && <CopyButton label="Copy as Markdown" text={markdownOf(triggers, columns)} />}
      </div>
      {columns.length === 0 ? (
        <NothingFits route={route} text="No lane has run attest's cases. Another runner's tests have no features." />
      ) : (
        <div class="scrolls matrix">
          <table>
            <thead>
              <tr>
                <th scope="col">Feature</th>
                {columns.map(({ lane }) => (
                  <th key={laneKey(lane)} scope="col">
                    <LaneLink lane={lane} /> {lane.status === "stale" && <StatusLabel status="stale" />}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {triggers.map(({ name }, index) => (
                <tr key={name}>
                  <th scope="row">{featureName(name)}</th>
                  {columns.map(({ lane, counts }) => (
                    <td key={laneKey(lane)}>
                      <FeatureCell lane={lane} trigger={name} counts={counts[index] as TriggerCounts} />
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </>
  );
}
