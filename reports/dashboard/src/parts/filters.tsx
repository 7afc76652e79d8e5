// Controls whose values live in the address.
import type { VNode } from "preact";
import { laneKey, site } from "../data.ts";
import type { Query, Route } from "../route.ts";

export type Option = [value: string, label: string];

interface Control {
  route: Route;
  name: string;
  label: string;
  /** Other values that a change makes meaningless. */
  resets?: Query;
}

export function Select({
  route,
  name,
  label,
  resets,
  options,
  value,
}: Control & { options: Option[]; value?: string }): VNode {
  const current = value ?? route.get(name);
  const shown: Option[] = options.some(([key]) => key === current)
    ? options
    : [...options, [current, `${current} (unknown)`]];
  return (
    <label>
      <span>{label}</span>
      <select
        name={name}
        value={current}
        onChange={(event) => route.set({ ...resets, [name]: event.currentTarget.value })}
      >
        {shown.map(([key, text]) => (
          <option key={key} value={key}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function LaneSelect({ route, resets }: { route: Route; resets?: Query }): VNode {
  const options = site.lanes.map((lane): Option => [laneKey(lane), laneKey(lane)]);
  return <Select route={route} name="lane" label="Lane" resets={resets} options={[["", "all lanes"], ...options]} />;
}

export const caseSearch = "dtype=f32 kv_len>64";

export function Search({ route, name, label, resets, example }: Control & { example?: string }): VNode {
  return (
    <label>
      <span>{label}</span>
      <input
        type="search"
        name={name}
        placeholder={example}
        value={route.get(name)}
        onInput={(event) => route.set({ ...resets, [name]: event.currentTarget.value }, true)}
      />
    </label>
  );
}

/** Whether the text has every word of the search, in any letter case. */
export function fitsSearch(search: string, text: string): boolean {
  return (
    search === "" ||
    search
      .toLowerCase()
      .split(/\s+/)
      .every((word) => text.toLowerCase().includes(word))
  );
}
