// What the cases' parameters are, whether or not their ids spell them.
import type { Parameter } from "./model.ts";

const notUsed = -2;

export function valueOf(parameter: Parameter, row: number): string | undefined {
  return parameter.values[parameter.by_row[row] ?? -1];
}

/** False for a softcap of 0, say, and for the shape of a mask that the case lacks. */
export function isUsed(parameter: Parameter, row: number): boolean {
  return parameter.by_row[row] !== notUsed && parameter.by_row[row] !== parameter.off;
}
