import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { describeCounts } from "../cells.ts";
import { type Axis, type Look, type Tile, total } from "../heat.ts";
import { Chart } from "./charts.tsx";

interface Props {
  across: Axis;
  down: Axis;
  tiles: Tile[];
  look: (tile: Tile) => Look;
  selected: Tile | undefined;
  select: (tile: Tile, byKey: boolean) => void;
}

interface Layout {
  xs: string[];
  ys: string[];
  size: number;
  left: number;
  top: number;
  isUpright: boolean;
}

const steps: Record<string, ["x" | "y", number]> = {
  ArrowLeft: ["x", -1],
  ArrowRight: ["x", 1],
  ArrowUp: ["y", -1],
  ArrowDown: ["y", 1],
};
const letter = 6.5;

export function describeTile(tile: Tile, across: Axis, down: Axis): string {
  return `${across.name} ${tile.x}, ${down.name} ${tile.y}: ${describeCounts(tile.counts)}`;
}

function layOut(tiles: Tile[], across: Axis, down: Axis): Layout {
  const used = (axis: Axis, side: "x" | "y"): string[] => {
    const labels = new Set(tiles.map((tile) => tile[side]));
    return [total, ...axis.labels.filter((label) => labels.has(label))];
  };
  const longest = (labels: string[]): number => letter * Math.max(...labels.map((label) => label.length));
  const [xs, ys] = [used(across, "x"), used(down, "y")];
  const size = Math.max(12, Math.min(40, Math.floor(1100 / xs.length), Math.floor(520 / ys.length)));
  const isUpright = longest(xs) < size;
  return { xs, ys, size, isUpright, left: 36 + longest(ys), top: 34 + (isUpright ? 10 : longest(xs)) };
}

function plotOf(
  { across, down, tiles, look }: Props,
  { xs, ys, size, left, top, isUpright }: Layout,
): Plot.PlotOptions {
  const drawn = tiles.map((tile) => ({ ...tile, ...look(tile), title: describeTile(tile, across, down) }));
  type Drawn = (typeof drawn)[number];
  const place = { x: "x", y: "y" };
  const band = { type: "band", padding: 0, round: false, tickSize: 0 } as const;
  return {
    width: left + size * xs.length + 40,
    height: top + size * ys.length,
    marginLeft: left,
    marginTop: top,
    marginRight: 40,
    marginBottom: 0,
    x: {
      ...band,
      domain: xs,
      axis: "top",
      label: `${across.name} →`,
      labelAnchor: "left",
      labelArrow: false,
      tickRotate: isUpright ? 0 : -90,
    },
    y: { ...band, domain: ys, label: down.name },
    opacity: { type: "identity" },
    marks: [
      Plot.cell(drawn, {
        ...place,
        fill: (tile: Drawn) => `var(--${tile.colour})`,
        fillOpacity: (tile: Drawn) => 0.14 + 0.86 * tile.strength,
        inset: 0.5,
        title: "title",
      }),
      Plot.text(drawn, {
        ...place,
        text: "sign",
        fill: (tile: Drawn) => (tile.strength > 0.6 ? "var(--page)" : "var(--text)"),
        fontSize: Math.min(15, size - 2),
        pointerEvents: "none",
      }),
    ],
  };
}

/** One tab stop; the arrow keys go to the next tile that holds a case. */
export function HeatChart(props: Props): VNode {
  const { across, down, tiles, selected, select } = props;
  const layout = useMemo(() => layOut(tiles, across, down), [tiles]);
  const options = useMemo(() => plotOf(props, layout), [layout, props.look]);
  const { xs, ys, size, left, top } = layout;
  const cursor = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(false);
  useEffect(() => {
    if (isFollowing.current) cursor.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [selected]);

  const move = (event: KeyboardEvent): void => {
    const [side, step] = steps[event.key] ?? [];
    if (side === undefined || step === undefined || event.altKey) return;
    event.preventDefault();
    const from = selected ?? { x: side === "x" ? total : xs[1], y: total };
    const [labels, other] = side === "x" ? ([xs, "y"] as const) : ([ys, "x"] as const);
    const distance = (tile: Tile): number => step * (labels.indexOf(tile[side]) - labels.indexOf(from[side] ?? total));
    const next = tiles
      .filter((tile) => tile[other] === from[other] && distance(tile) > 0)
      .toSorted((a, b) => distance(a) - distance(b))[0];
    isFollowing.current = true;
    if (next !== undefined) select(next, true);
  };
  const pick = (event: MouseEvent): void => {
    const box = (event.currentTarget as HTMLElement).getBoundingClientRect();
    const x = xs[Math.floor((event.clientX - box.left - left) / size)];
    const y = ys[Math.floor((event.clientY - box.top - top) / size)];
    const tile = tiles.find((each) => each.x === x && each.y === y);
    if (tile !== undefined) select(tile, false);
  };
  const outline =
    selected &&
    `left: ${left + size * xs.indexOf(selected.x)}px; top: ${top + size * ys.indexOf(selected.y)}px; width: ${size}px; height: ${size}px`;
  return (
    <div
      class="heat"
      tabIndex={0}
      role="application"
      aria-label={`Heat map of ${across.name} by ${down.name}. Arrow keys select a tile.`}
      onKeyDown={move}
    >
      <div class="canvas" onClick={pick}>
        <Chart options={options} />
        {outline !== undefined && <div class="cursor" ref={cursor} style={outline} />}
      </div>
    </div>
  );
}
