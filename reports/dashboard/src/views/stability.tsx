import type { VNode } from "preact";
import { cellsOf } from "../cells.ts";
import { laneAt, lanesChosen, useFile } from "../data.ts";
import { whole } from "../format.ts";
import type { Unstable } from "../model.ts";
import { Sparkline, Strip } from "../parts/charts.tsx";
import { LaneSelect, Search, fitsSearch } from "../parts/filters.tsx";
import { CaseLink, LaneLabel, Loading } from "../parts/labels.tsx";
import { PagedTable } from "../parts/table.tsx";
import type { Route } from "../route.ts";

const sections = [
  {
    key: "drifting",
    heading: "Drifting toward the bound",
    meaning: "They pass, with more error than they once had. The dashed line is the bound.",
  },
  { key: "flaky", heading: "Flaky", meaning: "They failed and passed within one run, or failed again after passing." },
  { key: "orderDependent", heading: "Order-dependent", meaning: "Triage found that they fail only after other cases." },
] as const;

function unstableRow({ id, note, strip, lane: index }: Unstable, showsError: boolean): VNode {
  const [lane, cells] = [laneAt(index), cellsOf(strip)];
  return (
    <tr key={`${index} ${id}`}>
      <td>
        <CaseLink id={id} lane={lane} />
      </td>
      <td>
        <LaneLabel lane={lane} />
      </td>
      <td>{note}</td>
      <td>
        {showsError ? (
          <Sparkline nights={lane.nights} cells={cells} label={note} />
        ) : (
          <Strip nights={lane.nights} marks={cells.map((cell) => cell?.state)} />
        )}
      </td>
    </tr>
  );
}

export function Stability({ route }: { route: Route }): VNode {
  const stability = useFile("stability");
  if (stability === undefined) return <Loading />;
  const lanes = lanesChosen(route.get("lane"));
  return (
    <>
      <div class="filters">
        <LaneSelect route={route} />
        <Search route={route} name="q" label="Id contains" />
      </div>
      {sections.map(({ key, heading, meaning }) => {
        const { items, total } = stability[key];
        const shown = items.filter((item) => lanes.includes(item.lane) && fitsSearch(route.get("q"), item.id));
        return (
          <section key={key} aria-label={heading}>
            <h2>
              {heading} <span class="muted">{whole(shown.length)}</span>
            </h2>
            <p class="muted">
              {meaning} {total > items.length && `These lists hold the worst ${items.length} of ${whole(total)}.`}
            </p>
            <PagedTable
              route={route}
              name={key}
              size={10}
              head={["Case", "Lane", "Record", "Runs"]}
              items={shown}
              row={(item) => unstableRow(item, key === "drifting")}
            />
          </section>
        );
      })}
    </>
  );
}
