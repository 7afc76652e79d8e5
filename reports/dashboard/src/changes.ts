// Narrows the changes to some lanes and a search.
import { laneAt, laneKey, rerunCommand } from "./data.ts";
import type { Change, ChangePart } from "./model.ts";
import type { Word } from "./search.ts";

export function countOf(changes: Change[]): number {
  return changes.flatMap((change) => change.parts).reduce((sum, part) => sum + part.count, 0);
}

function searched(change: Change, part: ChangePart, words: Word[], rows: Map<string, number>): ChangePart {
  const lane = laneAt(part.lane);
  const ownText = [change.title, change.rule, laneKey(lane), ...part.details].join(" ").toLowerCase();
  const ofCases = words.filter((word) => word.isOfCases || !ownText.includes(word.text));
  if (ofCases.length === 0) return part;
  const cases = part.cases.filter((id) => ofCases.every((word) => word.fitsRow(rows.get(id) ?? -1)));
  const [example = ""] = cases;
  if (example === part.cases[0]) return { ...part, cases, count: cases.length };
  // The other lines are about the example that the search has left out.
  const details = part.details.filter((line) => line.startsWith("when: "));
  return { ...part, cases, count: cases.length, details, command: part.command && rerunCommand(lane, example) };
}

/** With any words, each part must have all its cases. */
export function narrowed(changes: Change[], lanes: number[], words: Word[], rows: Map<string, number>): Change[] {
  return changes.flatMap((change) => {
    const parts = change.parts
      .filter((part) => lanes.includes(part.lane))
      .map((part) => searched(change, part, words, rows))
      .filter((part) => part.count > 0);
    return parts.length > 0 ? [{ ...change, parts }] : [];
  });
}
