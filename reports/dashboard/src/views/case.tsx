import type { VNode } from "preact";
import { type Cell, cellsOf, stateNames } from "../cells.ts";
import { laneKey, rerunCommand, site, useFile } from "../data.ts";
import { describeNight, share } from "../format.ts";
import type { CaseNote, Chunk, Lane } from "../model.ts";
import { valueOf } from "../parameters.ts";
import { ErrorChart, Strip } from "../parts/charts.tsx";
import { Command } from "../parts/command.tsx";
import { Evidence } from "../parts/evidence.tsx";
import { LaneLabel, LaneLink, Loading, StatusLabel } from "../parts/labels.tsx";
import { Outcome } from "../parts/results.tsx";
import { StepPicture } from "../parts/step_picture.tsx";
import { Table } from "../parts/table.tsx";
import { canGoBack } from "../place.ts";
import { type Route, link } from "../route.ts";

/** The case on one lane. */
interface OnLane {
  lane: Lane;
  cells: (Cell | undefined)[];
  latest: Cell;
  note: CaseNote | undefined;
}

function recordsOf(chunk: Chunk, row: number): OnLane[] {
  return site.lanes.flatMap((lane, index) => {
    const nights = lane.nights.length;
    const cells = cellsOf(chunk.strips[index] ?? "", (row % site.chunkRows) * nights, nights);
    const latest = cells.findLast((cell) => cell !== undefined);
    return latest === undefined
      ? []
      : [{ lane, cells, latest, note: chunk.notes.find((note) => note.row === row && note.lane === index) }];
  });
}

function Detail({
  id,
  record: { lane, cells, latest, note },
  chunk,
}: {
  id: string;
  record: OnLane;
  chunk: Chunk;
}): VNode {
  const result = chunk.results[note?.result ?? -1];
  const lastPlanned = cells.lastIndexOf(latest);
  const [night, noted] = [lane.nights[lastPlanned], lane.nights[note?.night ?? -1]];
  const command = note?.command ?? (result?.test === undefined ? rerunCommand(lane, id) : undefined);
  return (
    <>
      <section class="card" aria-label="Result">
        <h2>
          <Outcome cell={latest} /> on <LaneLink lane={lane} />
        </h2>
        <p class="muted">
          {night && describeNight(night)}. {lastPlanned < cells.length - 1 && "The lane's latest run did not have it. "}
          {latest.share !== undefined &&
            latest.outcome === "pass" &&
            `The largest error is ${share(latest.share)} of its bound. `}
          {lane.description}
        </p>
        {command !== undefined && (
          <>
            <p>To rerun it, from the top of a checkout and with its kernel's libraries installed:</p>
            <Command text={command} />
          </>
        )}
        {noted !== undefined && noted !== night && (
          <h3>
            Its last failure: {result?.outcome} on {describeNight(noted)}
          </h3>
        )}
        {result !== undefined && <Evidence result={result} cause={note?.cause} />}
        {result !== undefined && note?.step !== undefined && <StepPicture step={note.step} result={result} />}
      </section>
      <section aria-label="History">
        <h2>History</h2>
        <p>{note?.trend?.join(" ")}</p>
        <ErrorChart nights={lane.nights} cells={cells} />
        <details>
          <summary>Each run</summary>
          <Table head={["Started", "Result", "Error / bound"]}>
            {lane.nights
              .map((each, index) => {
                const cell = cells[index];
                return (
                  <tr key={index}>
                    <td>{describeNight(each)}</td>
                    <td>{cell === undefined ? "not planned" : <Outcome cell={cell} />}</td>
                    <td>{share(cell?.share)}</td>
                  </tr>
                );
              })
              .toReversed()}
          </Table>
        </details>
      </section>
    </>
  );
}

function Parameters({ row }: { row: number }): VNode | null {
  const parameters = useFile("parameters");
  if (parameters === undefined) return <Loading />;
  const own = parameters.filter((parameter) => valueOf(parameter, row));
  if (own.length === 0) return null;
  return (
    <section aria-label="Parameters">
      <h2>Parameters</h2>
      <ul class="columns">
        {own.map((parameter) => (
          <li key={parameter.name} class="id">
            {parameter.name}={valueOf(parameter, row)}
          </li>
        ))}
      </ul>
    </section>
  );
}

function goBack(event: Event): void {
  if (!canGoBack()) return;
  event.preventDefault();
  history.back();
}

export function Case({ route }: { route: Route }): VNode {
  const id = route.get("id");
  const row = useFile("ids")?.indexOf(id);
  const chunk = useFile(row === undefined || row < 0 ? undefined : `chunk-${Math.floor(row / site.chunkRows)}`);
  if (row === undefined || (row >= 0 && chunk === undefined)) return <Loading />;
  const records = chunk === undefined ? [] : recordsOf(chunk, row);
  const worst = records.toSorted((a, b) => stateNames.indexOf(a.latest.state) - stateNames.indexOf(b.latest.state))[0];
  const asked = records.find(({ lane }) => laneKey(lane) === route.get("lane"));
  const chosen = asked ?? worst;
  if (chunk === undefined || chosen === undefined) {
    return (
      <p>
        No lane's last two runs have <code>{id}</code>.{" "}
        <a href={link("cases", { q: id.replaceAll(/[:,]/g, " ") })}>Search for similar cases</a>.
      </p>
    );
  }
  return (
    <>
      <a href={link("changes")} onClick={goBack}>
        ← Back
      </a>
      <p class="id subject">{id}</p>
      {asked === undefined && route.get("lane") !== "" && <p>The lane {route.get("lane")} has not run it.</p>}
      <Detail id={id} record={chosen} chunk={chunk} />
      <Parameters row={row} />
      <section aria-label="On every lane">
        <h2>On every lane</h2>
        <Table head={["Lane", "Latest result", "Error / bound", "Recent runs"]}>
          {records.map(({ lane, cells, latest }) => (
            <tr key={laneKey(lane)}>
              <td>
                <a
                  href={route.link({ lane: laneKey(lane) })}
                  aria-current={lane === chosen.lane}
                  onClick={(event) => {
                    event.preventDefault();
                    route.set({ lane: laneKey(lane) }, true);
                  }}
                >
                  <LaneLabel lane={lane} />
                </a>{" "}
                {lane.status === "stale" && <StatusLabel status="stale" />}
              </td>
              <td>
                <Outcome cell={latest} />
              </td>
              <td>{share(latest.share)}</td>
              <td>
                <Strip nights={lane.nights} marks={cells.map((cell) => cell?.state)} />
              </td>
            </tr>
          ))}
        </Table>
      </section>
    </>
  );
}
