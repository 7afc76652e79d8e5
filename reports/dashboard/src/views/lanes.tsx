import type { VNode } from "preact";
import { type State, countsOf, stateNames, states } from "../cells.ts";
import { laneKey, site } from "../data.ts";
import { describeNight, duration, share, time, whole } from "../format.ts";
import type { Lane, LaneStatus, Night } from "../model.ts";
import { Strip } from "../parts/charts.tsx";
import { type Option, Search, Select, fitsSearch } from "../parts/filters.tsx";
import { StateLabel, StatusLabel } from "../parts/labels.tsx";
import { Table } from "../parts/table.tsx";
import { type Route, link } from "../route.ts";

const statuses: LaneStatus[] = ["missing", "stale", "failing", "incomplete", "reduced", "ok"];

function stateOfNight(night: Night): State | undefined {
  const counts = countsOf(night);
  return (["failure", "notRun", "unexpected", "pass", "known", "unsupported"] as const).find(
    (state) => counts[state] > 0,
  );
}

export function Tallies({ lane }: { lane: Lane }): VNode {
  const counts = countsOf(lane.nights.at(-1));
  return (
    <ul class="tallies">
      {stateNames
        .filter((state) => counts[state] > 0)
        .map((state) => (
          <li key={state}>
            <a href={link("cases", { lane: laneKey(lane), state })}>
              <StateLabel state={state} text={`${whole(counts[state])} ${states[state].tally}`} />
            </a>
          </li>
        ))}
    </ul>
  );
}

function LaneCard({ lane }: { lane: Lane }): VNode {
  const night = lane.nights.at(-1);
  return (
    <div class={`tile ${lane.status}`}>
      <p>
        <StatusLabel status={lane.status} /> {lane.simulated && <span class="tag">simulated</span>}
        {lane.nights.length > 1 && <Strip nights={lane.nights} marks={lane.nights.map(stateOfNight)} count={10} />}
      </p>
      <Tallies lane={lane} />
      {lane.losses.map(({ since, text }) => (
        <p key={since + text} class="loss">
          Since {since}: {text}
        </p>
      ))}
      <details>
        <summary>{lane.problems[0] ?? (night && time(night.started))}</summary>
        {lane.problems.slice(1).map((problem) => (
          <p key={problem}>{problem}</p>
        ))}
        {night !== undefined && (
          <p class="muted">
            {describeNight(night)}; took {duration(1000 * night.seconds)}.
            {night.top_share !== undefined && ` The closest pass is at ${share(night.top_share)} of its bound.`}
          </p>
        )}
        <p class="muted">{[lane.device, lane.description].filter(Boolean).join("; ")}</p>
      </details>
      <a href={link("lane", { lane: laneKey(lane) })}>
        {lane.status === "missing" || lane.status === "stale" ? "Why, and what to do" : "What it covers"}
      </a>
    </div>
  );
}

export function Lanes({ route }: { route: Route }): VNode {
  const status = route.get("status");
  const lanes = site.lanes.filter(
    (lane) => (status === "" || lane.status === status) && fitsSearch(route.get("q"), laneKey(lane)),
  );
  const arches = [...new Set(lanes.map((lane) => lane.arch))].toSorted((a, b) =>
    a.localeCompare(b, "en", { numeric: true }),
  );
  const options = statuses.map((each): Option => [
    each,
    `${each} (${site.lanes.filter((lane) => lane.status === each).length})`,
  ]);
  return (
    <>
      <p class="muted">
        A lane is missing if it could not start or has never reported, and stale if it is over {site.staleHours} hours
        behind. It is reduced if nothing fails, but it covers less than it once did.
      </p>
      <div class="filters">
        <Select route={route} name="status" label="Status" options={[["", "any"], ...options]} />
        <Search route={route} name="q" label="Search" />
      </div>
      {lanes.length === 0 && <p>No lane fits.</p>}
      <div class="grid" style={`--columns: ${arches.length + 1}`}>
        <Table head={["Backend", ...arches.map((arch) => arch || "unknown arch")]}>
          {[...new Set(lanes.map((lane) => lane.name))].toSorted().map((name) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {arches.map((arch) => {
                const lane = site.lanes.find((each) => each.name === name && each.arch === arch);
                return (
                  <td
                    key={arch}
                    data-arch={arch || "unknown arch"}
                    class={lane && lanes.includes(lane) ? "" : "vacant"}
                  >
                    {lane === undefined ? (
                      <span class="muted">no lane</span>
                    ) : (
                      lanes.includes(lane) && <LaneCard lane={lane} />
                    )}
                  </td>
                );
              })}
            </tr>
          ))}
        </Table>
      </div>
    </>
  );
}
