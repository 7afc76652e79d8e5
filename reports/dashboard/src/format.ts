import { smallestShare } from "./cells.ts";
import type { Night, Real } from "./model.ts";

export const hour = 3_600_000;

export function whole(count: number): string {
  return count.toLocaleString("en-US");
}

export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function real(value: Real): string {
  return typeof value === "number" ? String(Number(value.toPrecision(7))) : value;
}

/** Of the bound: "42%" within it, "3.1×" beyond. */
export function share(value: Real | undefined): string {
  if (typeof value !== "number") return value ?? "";
  if (value <= 1.01 * smallestShare) return "≤0.01%";
  if (value >= 1e6) return "≥1,000,000×";
  return value <= 1
    ? `${Number((100 * value).toPrecision(2))}%`
    : `${whole(Number(value.toPrecision(value < 2 ? 3 : 2)))}×`;
}

export function duration(milliseconds: number): string {
  if (milliseconds < 120_000) return `${Math.round(milliseconds / 1000)} s`;
  if (milliseconds < 2 * hour) return `${Math.round(milliseconds / 60_000)} min`;
  return milliseconds < 48 * hour
    ? `${Math.round(milliseconds / hour)} h`
    : `${Math.floor(milliseconds / 24 / hour)} days`;
}

export function time(timestamp: string): string {
  return `${timestamp.slice(0, 16).replace("T", " ")} UTC`;
}

export function describeNight(night: Night): string {
  return time(night.started) + (night.id === undefined ? "" : `, run ${night.id}`);
}

/** Where an issue can be read, if that is on the web. */
export function issueAddress(issue: string): string | undefined {
  const [, repository, number] = /^([\w-]+\/[\w.-]+)#(\d+)$/.exec(issue.trim()) ?? [];
  if (repository !== undefined) return `https://github.com/${repository}/issues/${number}`;
  return /^https?:\/\/\S+$/i.test(issue.trim()) && URL.canParse(issue) ? new URL(issue).href : undefined;
}

export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
