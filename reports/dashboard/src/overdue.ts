// If the whole nightly stops, nothing rebuilds the site, so only the reader's clock can tell.
import { useEffect, useState } from "preact/hooks";
import { site } from "./data.ts";
import { hour } from "./format.ts";
import type { Lane } from "./model.ts";

const queueAndUpload = 2 * hour;

export const newest = site.lanes
  .flatMap((lane) => lane.nights.at(-1)?.started ?? [])
  .toSorted()
  .at(-1);

/** The usual time between its runs, and a day at least. */
function periodOf(lane: Lane): number {
  const starts = lane.nights.map((night) => Date.parse(night.started));
  const gaps = starts.slice(1).map((start, index) => start - (starts[index] ?? start));
  return Math.max(24 * hour, gaps.toSorted((a, b) => a - b)[Math.floor((gaps.length - 1) / 2)] ?? 0);
}

const running = site.lanes.filter((lane) => lane.status !== "stale" && lane.nights.length > 0);
const longestRun = Math.max(0, ...running.map((lane) => 1000 * (lane.nights.at(-1)?.seconds ?? 0)));
const period = running.length > 0 ? Math.min(...running.map(periodOf)) : 24 * hour;
const due = Date.parse(newest ?? "") + period + longestRun + queueAndUpload;

/** The age of the newest run, once the next one should have come. A page may stay open overnight. */
export function useOverdueAge(): number | undefined {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => Date.now() > due && setNow(Date.now()), 60_000);
    return () => clearInterval(timer);
  }, []);
  return now > due ? now - Date.parse(newest ?? "") : undefined;
}
