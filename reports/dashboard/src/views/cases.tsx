import type { VNode } from "preact";
import { stateNames, states } from "../cells.ts";
import { featureName } from "../conformance.ts";
import { lanesChosen, useFile } from "../data.ts";
import { counted } from "../format.ts";
import { NothingFits } from "../parts/advice.tsx";
import { LaneSelect, type Option, Search, Select, caseSearch } from "../parts/filters.tsx";
import { Loading } from "../parts/labels.tsx";
import { ResultTable, latestEntries } from "../parts/results.tsx";
import type { Route } from "../route.ts";
import { parseSearch } from "../search.ts";

const resets = { page: "" };

export function Cases({ route }: { route: Route }): VNode {
  const [rule, state, search, trigger] = [route.get("rule"), route.get("state"), route.get("q"), route.get("trigger")];
  const [ids, latest, parameters, triggers] = [
    useFile("ids"),
    useFile("latest"),
    useFile("parameters"),
    useFile("triggers"),
  ];
  if (ids === undefined || latest === undefined || parameters === undefined || triggers === undefined)
    return <Loading />;
  const words = parseSearch(search, ids, parameters);
  const ofTrigger = trigger === "" ? [...ids.keys()] : (triggers.find(({ name }) => name === trigger)?.rows ?? []);
  const rows = ofTrigger.filter((row) => words.every((word) => word.fitsRow(row)));
  const entries = lanesChosen(route.get("lane"))
    .flatMap((lane) => {
      const ofRule = new Set(latest[lane]?.rules.find((each) => each.rule === rule)?.rows);
      return latestEntries(latest, [lane], rule === "" ? rows : rows.filter((row) => ofRule.has(row)));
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
        <Select
          route={route}
          name="trigger"
          label="Feature"
          resets={resets}
          options={[["", "any"], ...triggers.map(({ name }): Option => [name, featureName(name)])]}
        />
        <Search route={route} name="q" label="Search" example={caseSearch} resets={resets} />
      </div>
      <p aria-live="polite">{counted(entries.length, "result")} of the latest runs.</p>
      {entries.length === 0 ? (
        <NothingFits route={route} text="No result fits these filters." />
      ) : (
        <ResultTable route={route} entries={entries} ids={ids} />
      )}
    </>
  );
}
