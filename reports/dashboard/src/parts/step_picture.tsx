import type { VNode } from "preact";
import { counted, whole } from "../format.ts";
import type { Result, Step } from "../model.ts";
import { Table } from "./table.tsx";

type Stretch = [first: number, last: number];

const mostPageLines = 128;

/** Things in a row, to the scale of the step's longest. Nothing is thinner than can be seen. */
function Span({ kind, from, to, of }: { kind: string; from: number; to: number; of: number }): VNode | null {
  if (to <= from) return null;
  return <span class={kind} style={{ left: `${(100 * from) / of}%`, width: `${(100 * (to - from)) / of}%` }} />;
}

function Keys({ step, keys, queries, room }: { step: Step; keys: number; queries: number; room: number }): VNode {
  const size = step.page_size;
  const pages = size > 0 ? Math.ceil(keys / size) : 0;
  const lined = room / size <= mostPageLines ? pages : 0;
  const unused = pages * size - keys;
  const words =
    counted(keys, "key") + (size > 0 ? ` on ${counted(pages, "page")}, ${counted(unused, "slot")} unused` : "");
  return (
    <>
      <div class="bar" aria-hidden="true">
        <Span kind="spare" from={keys} to={pages * size} of={room} />
        <Span kind="cached" from={0} to={keys} of={room} />
        <Span kind="shared" from={0} to={Math.min(keys, step.shared_prefix)} of={room} />
        <Span kind="own" from={Math.max(0, keys - queries)} to={keys} of={room} />
        {Array.from({ length: lined }, (_, page) => (
          <Span key={page} kind="page" from={page * size} to={(page + 1) * size} of={room} />
        ))}
      </div>
      {words}
    </>
  );
}

function Queries({ queries, wrong, room }: { queries: number; wrong: Stretch[]; room: number }): VNode {
  const listed = wrong.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`)).join(", ");
  return (
    <>
      <div class="bar" aria-hidden="true">
        <Span kind="own" from={0} to={queries} of={room} />
        {wrong.map(([first, last]) => (
          <Span key={first} kind="wrong" from={first} to={last + 1} of={room} />
        ))}
      </div>
      {counted(queries, "row")}
      {wrong.length > 0 && <span class="state failure"> ✕ wrong: {listed}</span>}
    </>
  );
}

/** A serving step's sequences and pages, with the wrong rows marked. */
export function StepPicture({ step, result }: { step: Step; result: Result }): VNode {
  const { sequences, page_size } = step;
  const longest = Math.max(1, ...sequences.map(({ keys }) => keys));
  const keyRoom = page_size > 0 ? Math.ceil(longest / page_size) * page_size : longest;
  const queryRoom = Math.max(1, ...sequences.map(({ queries }) => queries));
  const wrongIn = (index: number): Stretch[] =>
    (result.wrong_rows ?? []).flatMap(([sequence, first, last]) =>
      sequence === index ? [[first, last] as Stretch] : [],
    );
  return (
    <figure class="step" aria-label="The step">
      <Table head={["Sequence", "Queries", page_size > 0 ? `Keys, in pages of ${page_size}` : "Keys, packed"]}>
        {sequences.map(({ index, queries, keys }) => (
          <tr key={index}>
            <th scope="row">{index}</th>
            <td>
              <Queries queries={queries} wrong={wrongIn(index)} room={queryRoom} />
            </td>
            <td>
              <Keys step={step} keys={keys} queries={queries} room={keyRoom} />
            </td>
          </tr>
        ))}
      </Table>
      <figcaption class="muted">
        <span class="key cached" /> cached <span class="key own" /> of this step <span class="key shared" /> shared
        prefix <span class="key spare" /> unused <span class="key wrong" /> wrong.
        {sequences.length < step.count && ` These are ${sequences.length} of its ${whole(step.count)} sequences.`}
        {result.wrong_rows === undefined && " The report names no wrong row."}
        {result.wrong_rows?.length === 64 && " Only the first 64 stretches of wrong rows are marked."}
      </figcaption>
    </figure>
  );
}
