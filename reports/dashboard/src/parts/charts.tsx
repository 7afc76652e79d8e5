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

interface Point extends Cell {
  started: Date;
  title: string;
}

function pointsOf(nights: Night[], cells: (Cell | undefined)[]): Point[] {
  return nights.flatMap((night, index) => {
    const cell = cells[index];
    if (cell?.share === undefined) return [];
    return [
      {
        ...cell,
        started: new Date(night.started),
        title: `${describeNight(night)}: ${cell.outcome}, ${share(cell.share)} of the bound`,
      },
    ];
  });
}

const bound = (): Plot.Markish => Plot.ruleY([1], { stroke: "var(--failure)", strokeDasharray: "4 3" });

/** A case's error against its bound, night by night. */
export function ErrorChart({ nights, cells }: { nights: Night[]; cells: (Cell | undefined)[] }): VNode | null {
  const points = pointsOf(nights, cells);
  if (points.length === 0) return null;
  const top = Math.max(1.1, ...points.map((point) => point.share ?? 0));
  const lowest = Math.min(0.1, ...points.map((point) => point.share ?? 1));
  const place = { x: "started", y: "share" };
  const options: Plot.PlotOptions = {
    width: 760,
    height: 230,
    marginLeft: 72,
    ariaLabel: "The error as a share of the bound, in each run",
    x: {
      label: null,
      inset: 14,
      ticks: points.length > 1 ? undefined : points.map((point) => point.started),
      tickFormat: points.length > 1 ? undefined : "%Y-%m-%d",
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
    Plot.line(pointsOf(nights, cells), { x: "started", y: "share", stroke: "var(--link)", strokeWidth: 1.5 }),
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
