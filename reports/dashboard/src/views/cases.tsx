import type { VNode } from "preact";
import { stateNames, states } from "../cells.ts";
import { lanesChosen, useFile } from "../data.ts";
import { counted } from "../format.ts";
import { LaneSelect, type Option, Search, Select, fitsSearch } from "../parts/filters.tsx";
import { Loading } from "../parts/labels.tsx";
import { ResultTable, latestEntries } from "../parts/results.tsx";
import type { Route } from "../route.ts";

const resets = { page: "" };

export function Cases({ route }: { route: Route }): VNode {
  const [ids, latest] = [useFile("ids"), useFile("latest")];
  if (ids === undefined || latest === undefined) return <Loading />;
  const [rule, state, search] = [route.get("rule"), route.get("state"), route.get("q")];
  const entries = lanesChosen(route.get("lane"))
    .flatMap((lane) => {
      const rows = rule === "" ? [...ids.keys()] : (latest[lane]?.rules.find((each) => each.rule === rule)?.rows ?? []);
      return latestEntries(
        latest,
        [lane],
        rows.filter((row) => fitsSearch(search, ids[row] ?? "")),
      );
    })
    .filter((entry) => state === "" || entry.state === state);
  const rules = [...new Set(latest.flatMap((lane) => lane.rules.map((each) => each.rule)))].toSorted();
  return (
    <>
      <div class="filters">
        <LaneSelect route={route} resets={resets} />
        <Select
          route={route}
          name="state"
          label="Result"
          resets={resets}
          options={[["", "any"], ...stateNames.map((each): Option => [each, states[each].label])]}
        />
        <Select
          route={route}
          name="rule"
          label="Hidden by"
          resets={resets}
          options={[["", "any rule or none"], ...rules.map((each): Option => [each, each])]}
        />
        <Search route={route} name="q" label="Id contains" resets={resets} />
      </div>
      <p aria-live="polite">{counted(entries.length, "result")} of the latest runs.</p>
      <ResultTable route={route} entries={entries} ids={ids} />
    </>
  );
}
