// Loads the site's data. Each file is a script that leaves its JSON in a map, since file:// allows no fetch.
import { useEffect, useState } from "preact/hooks";
import type { Files, Index, Lane } from "./model.ts";

declare global {
  var attestData: Map<string, string> | undefined;
}

const ownAddress = (document.currentScript as HTMLScriptElement).src;
const parsed = new Map<string, unknown>();

export function addressOf(file: string): string {
  return new URL(file, ownAddress).href;
}

function loaded<Name extends keyof Files>(name: Name): Files[Name] | undefined {
  const text = globalThis.attestData?.get(name);
  if (!parsed.has(name) && text !== undefined) parsed.set(name, JSON.parse(text));
  return parsed.get(name) as Files[Name] | undefined;
}

/** The file's data, or undefined until it has come. Throws if it cannot. */
export function useFile<Name extends keyof Files>(name: Name | undefined): Files[Name] | undefined {
  const [ended, setEnded] = useState<Name>();
  const data = name && loaded(name);
  useEffect(() => {
    if (name === undefined || data !== undefined) return;
    const script = document.createElement("script");
    script.src = addressOf(`${name}.js`);
    for (const event of ["load", "error"]) script.addEventListener(event, () => setEnded(name));
    document.head.append(script);
  }, [name, data]);
  if (name !== undefined && ended === name && data === undefined) {
    throw new Error(`${name}.js could not be loaded. The site may have been rebuilt: reload the page.`);
  }
  return data;
}

export const site = loaded("index") as Index;

export function laneAt(index: number): Lane {
  return site.lanes[index] as Lane;
}

/** How the address names it. */
export function laneKey(lane: Lane): string {
  return lane.arch === "" ? lane.name : `${lane.name}/${lane.arch}`;
}

// Another runner's test has no command, and its name could mean anything to a shell.
const caseId = /^sdpa\w*(:\w+=[\w=,./+-]+)?$/;

export function rerunCommand(lane: Lane, id: string): string | undefined {
  return caseId.test(id) ? `${lane.command[0]} ${id}${lane.command[1]}` : undefined;
}

/** The indices of the lane with this key, or of all for an empty key. */
export function lanesChosen(key: string): number[] {
  return site.lanes.flatMap((lane, index) => (key === "" || laneKey(lane) === key ? [index] : []));
}
