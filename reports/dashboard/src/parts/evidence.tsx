import type { ComponentChildren, VNode } from "preact";
import { real, share } from "../format.ts";
import type { Check, Real, Result } from "../model.ts";
import { RuleLink, StateLabel } from "./labels.tsx";
import { Table } from "./table.tsx";

const dimensions = ["batch", "head", "row", "column"];

function sharesOf(check: Check): Real[] {
  return [check.max_share, check.rms_share, check.bias_share];
}

function isBeyond(value: Real): boolean {
  return typeof value !== "number" || value > 1;
}

function CheckRow({ check }: { check: Check }): VNode {
  const { worst } = check;
  return (
    <tr>
      <th scope="row">{check.tensor}</th>
      {sharesOf(check).map((value, index) => (
        <td key={index}>
          {isBeyond(value) ? <StateLabel state="failure" text={share(value)} /> : value !== 0 && share(value)}
        </td>
      ))}
      <td>{worst?.index?.map((at, dimension) => `${dimensions[dimension]} ${at}`).join(", ")}</td>
      <td>{worst && real(worst.got)}</td>
      <td>
        {worst &&
          `${real(worst.expected)} ± ${typeof worst.bound === "number" ? worst.bound.toPrecision(2) : worst.bound}`}
      </td>
    </tr>
  );
}

/** All that a report says of one result. */
export function Evidence({ result, cause }: { result: Result; cause?: string }): VNode {
  const checks = result.checks?.filter((check) => check.worst !== undefined) ?? [];
  const facts: [string, ComponentChildren][] = [
    ["Message", result.message && <pre>{result.message}</pre>],
    ["Diagnosis", result.diagnosis],
    ["Where", result.where],
    ["Cause", cause],
    ["Needs first", result.sequence && <pre>{result.sequence.slice(0, -1).join("\n")}</pre>],
    [
      "Rule",
      result.rule === undefined ? result.near_rule : <RuleLink key="rule" rule={result.rule} issue={result.issue} />,
    ],
    ["Kernel", result.kernel],
    ["Route", result.route?.join("; ")],
    ["GPU", result.gpu?.toString()],
    ["stderr", result.stderr && <pre>{result.stderr}</pre>],
  ];
  return (
    <>
      <dl>
        {facts
          .filter(([, value]) => value)
          .map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
      </dl>
      {checks.length > 0 && (
        <Table
          head={["Tensor", "Worst error / bound", "RMS / bound", "Bias / bound", "Worst element", "Got", "Expected"]}
        >
          {checks.map((check) => (
            <CheckRow key={check.tensor} check={check} />
          ))}
        </Table>
      )}
    </>
  );
}
