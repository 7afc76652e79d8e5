import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { lanesChosen, useFile } from "../data.ts";
import { axisOf, isWhole, measures, tilesOf, total } from "../heat.ts";
import type { Latest, Parameter } from "../model.ts";
import { LaneSelect, type Option, Select } from "../parts/filters.tsx";
import { HeatChart, describeTile } from "../parts/heat_chart.tsx";
import { NothingFits } from "../parts/advice.tsx";
import { Loading } from "../parts/labels.tsx";
import { ResultTable, latestEntries } from "../parts/results.tsx";
import type { Route } from "../route.ts";

const resets = { atX: "", atY: "", page: "" };
const moduli: Option[] = [["", "no"], ...["8", "16", "32", "64", "128", "256"].map((size): Option => [size, size])];

/** The address holds each as is.NAME=VALUE. */
function Restrictions({ route, parameters }: { route: Route; parameters: Parameter[] }): VNode {
  const isSet = (parameter: Parameter): boolean => route.get(`is.${parameter.name}`) !== "";
  return (
    <details open={parameters.some(isSet)}>
      <summary>
        Only cases with…{" "}
        {parameters
          .filter(isSet)
          .map(({ name }) => `${name}=${route.get(`is.${name}`)}`)
          .join(", ")}
      </summary>
      <div class="filters">
        {parameters.map(({ name, values }) => (
          <Select
            key={name}
            route={route}
            name={`is.${name}`}
            label={name}
            resets={resets}
            options={[["", "any"], ...values.filter(Boolean).map((value): Option => [value, value])]}
          />
        ))}
      </div>
    </details>
  );
}

function Explorer({
  route,
  ids,
  latest,
  parameters,
}: {
  route: Route;
  ids: string[];
  latest: Latest[];
  parameters: Parameter[];
}): VNode {
  const named = (...names: string[]): Parameter | undefined =>
    names.flatMap((name) => parameters.filter((each) => each.name === name))[0];
  const x = named(route.get("x"), "kv_len") ?? (parameters[0] as Parameter);
  const y =
    named(route.get("y"), x.name === "q_len" ? "kv_len" : "q_len") ?? parameters.find((each) => each !== x) ?? x;
  const measure = measures.find(({ key }) => key === route.get("measure")) ?? measures[0];
  const { across, down, entries, tiles } = useMemo(() => {
    const restricted = parameters
      .map((each) => ({ ...each, value: route.get(`is.${each.name}`) }))
      .filter(({ value }) => value !== "");
    const rows = [...ids.keys()].filter((row) =>
      restricted.every(({ values, by_row, value }) => values[by_row[row] ?? -1] === value),
    );
    const axes = { across: axisOf(x, Number(route.get("xMod"))), down: axisOf(y, Number(route.get("yMod"))) };
    const found = latestEntries(latest, lanesChosen(route.get("lane")), rows);
    return { ...axes, entries: found, tiles: tilesOf(found, axes.across, axes.down) };
  }, [route.link(resets)]);
  // An empty value is a label too, so the address marks each with a leading colon.
  const selected = tiles.find((tile) => `:${tile.x}` === route.get("atX") && `:${tile.y}` === route.get("atY"));
  const fits = (label: string | undefined, wanted: string): boolean =>
    label !== undefined && (wanted === total || wanted === label);
  const names = parameters.map(({ name }): Option => [name, name]);
  return (
    <>
      <p class="muted">
        The latest results over two parameters. A fault at a tile's edge shows as a stripe; the first row and column
        hold the totals.
      </p>
      <div class="filters">
        <LaneSelect route={route} resets={resets} />
        <Select route={route} name="x" label="Across" value={x.name} options={names} resets={resets} />
        {isWhole(x) && <Select route={route} name="xMod" label="modulo" options={moduli} resets={resets} />}
        <Select route={route} name="y" label="Down" value={y.name} options={names} resets={resets} />
        {isWhole(y) && <Select route={route} name="yMod" label="modulo" options={moduli} resets={resets} />}
        <Select
          route={route}
          name="measure"
          label="Show"
          options={measures.map(({ key, label }): Option => [key, label])}
        />
      </div>
      <Restrictions route={route} parameters={parameters} />
      <p class="muted">
        {measure.legend} Where nothing was compared, the sign says why; a blank has no case. Cases that do not use a
        parameter are apart, under (unused).
      </p>
      <p class="selection" aria-live="polite">
        {selected === undefined
          ? "Click a tile, or use the arrow keys, to list its cases below."
          : describeTile(selected, across, down)}
      </p>
      {tiles.length === 0 ? (
        <NothingFits route={route} text="No case fits these filters." />
      ) : (
        <HeatChart
          across={across}
          down={down}
          tiles={tiles}
          look={measure.look}
          selected={selected}
          select={(tile, byKey) => route.set({ atX: `:${tile.x}`, atY: `:${tile.y}`, page: "" }, byKey)}
        />
      )}

      {selected !== undefined && (
        <ResultTable
          route={route}
          ids={ids}
          entries={entries.filter(
            ({ row }) => fits(across.labelOf(row), selected.x) && fits(down.labelOf(row), selected.y),
          )}
        />
      )}
    </>
  );
}

export function HeatMap({ route }: { route: Route }): VNode {
  const [ids, latest, parameters] = [useFile("ids"), useFile("latest"), useFile("parameters")];
  if (ids === undefined || latest === undefined || parameters === undefined) return <Loading />;
  const varying = parameters.filter(({ values, by_row }) => values.length > 1 || by_row.includes(-2));
  if (varying.length === 0) return <p>No parameter varies among these results. Another runner's tests have none.</p>;
  return <Explorer route={route} ids={ids} latest={latest} parameters={varying} />;
}
