import type { VNode } from "preact";
import { type Cell, cellAt, stateNames, states } from "../cells.ts";
import { laneAt } from "../data.ts";
import { share } from "../format.ts";
import type { Latest } from "../model.ts";
import type { Route } from "../route.ts";
import { CaseLink, LaneLabel, StateLabel } from "./labels.tsx";
import { PagedTable } from "./table.tsx";

/** A case in a lane's latest night. */
export interface Entry extends Cell {
  row: number;
  lane: number;
}

export function latestEntries(latest: Latest[], lanes: number[], rows: number[]): Entry[] {
  const entries: Entry[] = [];
  for (const lane of lanes) {
    const strip = latest[lane]?.strip ?? "";
    for (const row of rows) {
      const cell = cellAt(strip, row);
      if (cell !== undefined) entries.push({ outcome: cell.outcome, state: cell.state, share: cell.share, row, lane });
    }
  }
  return entries;
}

export function Outcome({ cell }: { cell: Cell }): VNode {
  const fails = cell.state === "failure" || cell.state === "known";
  return <StateLabel state={cell.state} text={states[cell.state].label + (fails ? `: ${cell.outcome}` : "")} />;
}

/** The worst first. */
export function ResultTable({ route, entries, ids }: { route: Route; entries: Entry[]; ids: string[] }): VNode {
  const sorted = entries.toSorted(
    (a, b) => stateNames.indexOf(a.state) - stateNames.indexOf(b.state) || (b.share ?? 0) - (a.share ?? 0),
  );
  const row = (entry: Entry): VNode => (
    <tr key={`${entry.lane} ${entry.row}`}>
      <td>
        <CaseLink id={ids[entry.row] ?? ""} lane={laneAt(entry.lane)} />
      </td>
      <td>
        <LaneLabel lane={laneAt(entry.lane)} />
      </td>
      <td>
        <Outcome cell={entry} />
      </td>
      <td>{share(entry.share)}</td>
    </tr>
  );
  return <PagedTable route={route} head={["Case", "Lane", "Result", "Error / bound"]} items={sorted} row={row} />;
}
