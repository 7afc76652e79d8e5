// What a lane's results say of one feature.
import type { State } from "./cells.ts";
import { whole } from "./format.ts";
import type { TriggerCounts } from "./model.ts";

export interface Conformance {
  state: State;
  text: string;
}

export function conformanceOf({ passed, known, failed, untested }: TriggerCounts): Conformance {
  const compared = whole(passed + known + failed);
  if (failed > 0) return { state: "failure", text: `${whole(failed + known)} of ${compared} fail` };
  if (known > 0) return { state: "known", text: `${whole(known)} of ${compared} fail, known` };
  if (passed > 0) return { state: "pass", text: `${compared} of ${whole(passed + untested)} pass` };
  return { state: "unsupported", text: untested > 0 ? "not compared" : "no case" };
}

export function featureName(trigger: string): string {
  return trigger.replaceAll("_", " ");
}
