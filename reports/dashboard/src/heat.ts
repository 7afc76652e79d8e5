// Sorts the latest results into the tiles of a heat map.
import { type Counts, noCounts, states, worstOf } from "./cells.ts";
import type { Parameter } from "./model.ts";
import { isUsed, valueOf } from "./parameters.ts";
import type { Entry } from "./parts/results.tsx";

/** The row and the column that hold the totals. Some parameters have the value `all`. */
export const total = "(all)";

/** The one for cases that do not use the parameter. */
const unused = "(unused)";

export interface Axis {
  name: string;
  labels: string[];
  labelOf: (row: number) => string | undefined;
}

export interface Tile {
  x: string;
  y: string;
  counts: Counts;
  top_share: number;
}

export function isWhole(parameter: Parameter): boolean {
  return parameter.values.every((value) => /^-?\d+$/.test(value));
}

/** With a modulus, sizes that are as far past a tile's edge share a label. */
export function axisOf(parameter: Parameter, modulus: number): Axis {
  const folds = modulus > 1 && isWhole(parameter);
  const labelOfValue = (value: string): string => (folds ? String(Number(value) % modulus) : value);
  const labels = [...new Set(parameter.values.map(labelOfValue))];
  return {
    name: folds ? `${parameter.name} % ${modulus}` : parameter.name,
    labels: [...(folds ? labels.toSorted((a, b) => Number(a) - Number(b)) : labels), unused],
    labelOf: (row) => {
      if (parameter.by_row[row] === -1) return undefined;
      return isUsed(parameter, row) ? labelOfValue(valueOf(parameter, row) ?? "") : unused;
    },
  };
}

export function tilesOf(entries: Entry[], across: Axis, down: Axis): Tile[] {
  const tiles = new Map<string, Tile>();
  const add = (x: string, y: string, entry: Entry): void => {
    const key = `${x} ${y}`;
    const tile = tiles.get(key) ?? { x, y, counts: noCounts(), top_share: 0 };
    tiles.set(key, tile);
    tile.counts[entry.state] += 1;
    if (entry.outcome === "pass") tile.top_share = Math.max(tile.top_share, entry.share ?? 0);
  };
  for (const entry of entries) {
    const x = across.labelOf(entry.row);
    const y = down.labelOf(entry.row);
    if (x === undefined || y === undefined) continue;
    add(x, y, entry);
    add(x, total, entry);
    add(total, y, entry);
  }
  return [...tiles.values()];
}

/** How a tile looks: a colour's name, its strength from 0 to 1, and a sign that says the same. */
export interface Look {
  colour: string;
  strength: number;
  sign: string;
}

function failureLook({ counts }: Tile, withKnown: boolean): Look {
  const failed = counts.failure + (withKnown ? counts.known : 0);
  const compared = counts.failure + counts.known + counts.pass + counts.unexpected;
  if (compared === 0) return { colour: "muted", strength: 0, sign: states[worstOf(counts) ?? "notRun"].sign };
  if (failed === 0) return { colour: "pass", strength: 0, sign: "·" };
  const [most, some] = counts.failure > 0 ? ["✕", "/"] : ["◆", "◇"];
  return {
    colour: counts.failure > 0 ? "failure" : "known",
    strength: 0.2 + (0.8 * failed) / compared,
    sign: 2 * failed >= compared ? most : some,
  };
}

function errorLook({ counts, top_share }: Tile): Look {
  if (counts.pass + counts.unexpected === 0)
    return { colour: "muted", strength: 0, sign: states[worstOf(counts) ?? "notRun"].sign };
  return { colour: "link", strength: top_share, sign: String(Math.min(9, Math.floor(10 * top_share))) };
}

function coverageLook({ counts }: Tile): Look {
  const uncompared = counts.unsupported + counts.skipped + counts.inconclusive + counts.notRun;
  const strength = uncompared / Object.values(counts).reduce((sum, count) => sum + count);
  return {
    colour: uncompared === 0 ? "pass" : "muted",
    strength,
    sign: uncompared === 0 ? "·" : strength === 1 ? "∅" : "/",
  };
}

export const measures = [
  {
    key: "",
    label: "failures",
    legend: "✕ half or more of the compared cases fail; / some do; ◆ and ◇ the same, all under rules; · none does.",
    look: (tile: Tile) => failureLook(tile, true),
  },
  {
    key: "new",
    label: "untracked failures",
    legend: "✕ half or more of the compared cases fail under no rule; / some do; · none does.",
    look: (tile: Tile) => failureLook(tile, false),
  },
  {
    key: "error",
    label: "error of the passes",
    legend: "The digit is the largest error of a pass, in tenths of its bound.",
    look: errorLook,
  },
  {
    key: "coverage",
    label: "cases not compared",
    legend: "∅ no case was compared; / some were not; · all were.",
    look: coverageLook,
  },
] as const;
