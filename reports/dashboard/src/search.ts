// A search is words, each of which must fit. One such as `dtype=f32` or `kv_len>64` asks for a parameter's value.
import type { Parameter } from "./model.ts";
import { valueOf } from "./parameters.ts";

const comparisons: Record<string, (own: string, wanted: string) => boolean> = {
  "=": (own, wanted) => own === wanted || (own !== "" && Number(own) === Number(wanted)),
  "!=": (own, wanted) => own !== wanted && Number(own) !== Number(wanted),
  "<": (own, wanted) => Number(own) < Number(wanted),
  "<=": (own, wanted) => Number(own) <= Number(wanted),
  ">": (own, wanted) => Number(own) > Number(wanted),
  ">=": (own, wanted) => Number(own) >= Number(wanted),
};

export interface Word {
  text: string;
  /** It is about cases alone, so no title or lane fits it. */
  isOfCases: boolean;
  fitsRow: (row: number) => boolean;
}

function wordOf(text: string, ids: string[], parameters: Parameter[]): Word {
  const whole = ids.findIndex((id) => id.toLowerCase() === text);
  // The plainest id is also the start of all others.
  if (whole >= 0 && text.includes(":")) return { text, isOfCases: true, fitsRow: (row) => row === whole };
  const [, name, operator = "", wanted = ""] = /^(?:sdpa\w*:)?(\w+)([!<>]?=|[<>])=?(.+)$/.exec(text) ?? [];
  const [parameter, compare] = [parameters.find((each) => each.name === name), comparisons[operator]];
  if (parameter === undefined || compare === undefined)
    return { text, isOfCases: false, fitsRow: (row) => ids[row]?.toLowerCase().includes(text) ?? false };
  const fitsRow = (row: number): boolean => {
    const own = valueOf(parameter, row);
    return own !== undefined && compare(own.toLowerCase(), wanted.replaceAll(/["']/g, ""));
  };
  return { text, isOfCases: true, fitsRow };
}

export function parseSearch(search: string, ids: string[], parameters: Parameter[]): Word[] {
  const closed = search.toLowerCase().replaceAll(/\s*([!<>=]=|[<>=])\s*/g, "$1");
  return closed
    .split(/\s+/)
    .flatMap((text) => (ids.some((id) => id.toLowerCase() === text) ? text : text.split(",")))
    .filter((text) => text !== "" && text !== "and")
    .map((text) => wordOf(text, ids, parameters));
}
