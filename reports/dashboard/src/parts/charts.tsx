import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Cell, type State, smallestShare, states } from "../cells.ts";
import { describeNight, share } from "../format.ts";
import type { Night } from "../model.ts";

export function Chart({ options }: { options: Plot.PlotOptions }): VNode {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => holder.current?.replaceChildren(Plot.plot(options)), [options]);
  return <div class="chart" ref={holder} />;
}

/** The latest nights as a row of signs, the oldest first. */
export function Strip({
  nights,
  marks,
  count = 20,
}: {
  nights: Night[];
  marks: (State | undefined)[];
  count?: number;
}): VNode {
  const shown = nights.map((night, index) => ({ night, state: marks[index] })).slice(-count);
  const words = shown.map(({ state }) => (state === undefined ? "not planned" : states[state].label));
  return (
    <span class="strip" role="img" aria-label={`The last ${shown.length} runs: ${words.join(", ")}`}>
      {shown.map(({ night, state }, index) => (
        <span key={index} class={`state ${state ?? ""}`} title={`${describeNight(night)}: ${words[index]}`}>
          {state === undefined ? "·" : states[state].sign}
        </span>
      ))}
    </span>
  );
}

// Runs are placed by their number. On an axis of time, one that starts late in the day stands at the next day's tick.
interface Point extends Cell {
  run: number;
  title: string;
}

function pointsOf(nights: Night[], cells: (Cell | undefined)[]): Point[] {
  return nights.flatMap((night, run) => {
    const cell = cells[run];
    if (cell === undefined || (cell.share === undefined && !fails(cell))) return [];
    const error = cell.share === undefined ? "" : `, ${share(cell.share)} of the bound`;
    return [{ ...cell, run, title: `${describeNight(night)}: ${cell.outcome}${error}` }];
  });
}

function fails(cell: Cell): boolean {
  return cell.state === "failure" || cell.state === "known";
}

/** The first of its latest failures in a row, if it passed before them. */
function onsetOf(points: Point[]): Point | undefined {
  const lastFailure = points.findLastIndex(fails);
  const passBefore = points.findLastIndex((point, index) => index < lastFailure && !fails(point));
  return passBefore < 0 ? undefined : points[passBefore + 1];
}

/** About eight, counted from one that must be among them. */
function ticksThrough(run: number, count: number): number[] {
  const step = Math.ceil(count / 8);
  return Array.from({ length: count }, (_, index) => index).filter((index) => (index - run) % step === 0);
}

const bound = (): Plot.Markish => Plot.ruleY([1], { stroke: "var(--failure)", strokeDasharray: "4 3" });

/** A case's error against its bound, night by night. */
export function ErrorChart({ nights, cells }: { nights: Night[]; cells: (Cell | undefined)[] }): VNode | null {
  const points = pointsOf(nights, cells);
  if (points.length === 0) return null;
  const top = Math.max(1.1, ...points.map((point) => point.share ?? 0));
  const lowest = Math.min(0.1, ...points.map((point) => point.share ?? 1));
  const dateOf = (run: number): string => nights[run]?.started.slice(0, 10) ?? "";
  const onset = onsetOf(points);
  const onsets = onset === undefined ? [] : [onset];
  // A crash has no error, and stands at the top.
  const place = { x: "run", y: (point: Point) => point.share ?? top };
  const options: Plot.PlotOptions = {
    width: 760,
    height: 230,
    marginLeft: 72,
    ariaLabel: "The error as a share of the bound, in each run",
    marginRight: 36,
    marginTop: 34,
    x: {
      label: null,
      inset: 14,
      domain: [0, Math.max(1, nights.length - 1)],
      ticks: ticksThrough(onset?.run ?? nights.length - 1, nights.length),
      tickFormat: dateOf,
    },
    y: {
      label: "error, as a share of the bound",
      grid: true,
      inset: 6,
      ticks: 5,
      ...(top > 3
        ? {
            type: "log",
            domain: [Math.max(smallestShare, lowest), top],
            tickFormat: (value: number) => (Number.isInteger(Math.log10(value)) ? share(value) : ""),
          }
        : { domain: [0, top], tickFormat: (value: number) => (value === 0 ? "0" : share(value)) }),
    },
    marks: [
      bound(),
      Plot.text(["the bound"], { y: 1, frameAnchor: "left", dx: 4, dy: -8, fill: "var(--failure)" }),
      Plot.ruleX(onsets, { x: "run", stroke: "var(--failure)" }),
      Plot.text(onsets, {
        x: "run",
        frameAnchor: "top",
        dy: -13,
        textAnchor: 2 * (onset?.run ?? 0) < nights.length ? "start" : "end",
        fill: "var(--failure)",
        text: (point: Point) => `began to fail on ${dateOf(point.run)}`,
      }),
      Plot.line(points, { ...place, stroke: "var(--muted)", strokeWidth: 1 }),
      Plot.text(points, {
        ...place,
        text: (point: Point) => (point.state === "pass" ? "●" : states[point.state].sign),
        fill: (point: Point) => `var(--${point.state}, var(--muted))`,
        fontSize: 13,
        title: "title",
      }),
    ],
  };
  return <Chart options={options} />;
}

export function Sparkline({
  nights,
  cells,
  label,
}: {
  nights: Night[];
  cells: (Cell | undefined)[];
  label: string;
}): VNode {
  const marks = [
    bound(),
    Plot.line(pointsOf(nights, cells), { x: "run", y: "share", stroke: "var(--link)", strokeWidth: 1.5 }),
  ];
  return (
    <Chart
      options={{
        width: 200,
        height: 40,
        margin: 3,
        axis: null,
        y: { domain: [0, 1], clamp: true },
        ariaLabel: label,
        marks,
      }}
    />
  );
}
