// Reads the strips that harness/dashboard/cells.h writes, and names what a result can be.
import { site } from "./data.ts";
import type { Night } from "./model.ts";

/** Each has a sign of its own, so that colour is never the only cue. */
export const states = {
  failure: { sign: "✕", label: "untracked failure", tally: "failed" },
  unexpected: { sign: "▲", label: "unexpected pass", tally: "passed unexpectedly" },
  notRun: { sign: "?", label: "not run", tally: "not run" },
  known: { sign: "◆", label: "known failure", tally: "known" },
  skipped: { sign: "»", label: "skipped", tally: "skipped" },
  inconclusive: { sign: "≈", label: "inconclusive", tally: "inconclusive" },
  unsupported: { sign: "∅", label: "unsupported", tally: "unsupported" },
  pass: { sign: "✓", label: "pass", tally: "passed" },
} as const;

export type State = keyof typeof states;
export const stateNames = Object.keys(states) as State[];
export type Counts = Record<State, number>;

export interface Cell {
  outcome: string;
  state: State;
  share?: number;
}

const width = 3;
const base = 57;
const zero = "#".charCodeAt(0);
export const smallestShare = 1e-4;

function decode(code: string): Cell | undefined {
  const outcome = site.outcomes[code.toUpperCase().charCodeAt(0) - "A".charCodeAt(0)];
  if (outcome === undefined) return undefined;
  const isRed = code >= "a";
  if (outcome === "pass") return { outcome, state: isRed ? "unexpected" : "pass" };
  if (outcome === "not_run") return { outcome, state: "notRun" };
  if (outcome in states) return { outcome, state: outcome as State };
  return { outcome, state: isRed ? "failure" : "known" };
}

/** Undefined where the case was not planned. */
export function cellAt(strip: string, index: number): Cell | undefined {
  const at = width * index;
  const cell = decode(strip.charAt(at));
  const level = (strip.charCodeAt(at + 1) - zero) * base + strip.charCodeAt(at + 2) - zero;
  if (cell !== undefined && level > 0) cell.share = smallestShare * 10 ** ((level - 1) / 320);
  return cell;
}

export function cellsOf(strip: string, first = 0, count = strip.length / width): (Cell | undefined)[] {
  return Array.from({ length: count }, (_, index) => cellAt(strip, first + index));
}

export function noCounts(): Counts {
  return Object.fromEntries(stateNames.map((state) => [state, 0])) as Counts;
}

export function countsOf(night: Night | undefined): Counts {
  const counts = noCounts();
  for (const [code, count] of Object.entries(night?.counts ?? {})) {
    const cell = decode(code);
    if (cell !== undefined) counts[cell.state] += count;
  }
  return counts;
}

/** The one that most needs a look. */
export function worstOf(counts: Counts): State | undefined {
  return stateNames.find((state) => counts[state] > 0);
}

export function describeCounts(counts: Counts): string {
  return stateNames
    .flatMap((state) => (counts[state] > 0 ? [`${counts[state]} ${states[state].tally}`] : []))
    .join(", ");
}
