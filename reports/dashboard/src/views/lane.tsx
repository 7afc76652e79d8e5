import type { ComponentChildren, VNode } from "preact";
import { featureName } from "../conformance.ts";
import { laneAt, lanesChosen, useFile } from "../data.ts";
import { describeNight, whole } from "../format.ts";
import type { Lane, Scope, Trigger, TriggerCounts } from "../model.ts";
import { Advice, Losses } from "../parts/advice.tsx";
import { CaseLink, LaneLabel, Loading, StatusLabel } from "../parts/labels.tsx";
import { Table } from "../parts/table.tsx";
import { type Route, link } from "../route.ts";
import { FeatureCell } from "./features.tsx";
import { Tallies } from "./lanes.tsx";

function Section({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function Domain({ scope: { notes, domain } }: { scope: Scope }): VNode {
  const { takes = {}, refuses = {} } = domain;
  const axes = [...new Set([...Object.keys(takes), ...Object.keys(refuses)])].toSorted();
  const listed = (values: string[] = []): string =>
    values.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true })).join(", ");
  return (
    <Section title="Domain">
      <p class="muted">The calls that its kernel takes, as small trial calls found them.</p>
      {notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
      {axes.length === 0 ? (
        <p>Its cases ran as they were written, so none was tried.</p>
      ) : (
        <details>
          <summary>Each value that was tried</summary>
          <Table head={["Parameter", "Takes", "Refuses"]}>
            {axes.map((axis) => (
              <tr key={axis}>
                <th scope="row">{axis}</th>
                <td>{listed(takes[axis])}</td>
                <td>{listed(refuses[axis])}</td>
              </tr>
            ))}
          </Table>
        </details>
      )}
    </Section>
  );
}

function Conventions({ scope }: { scope: Scope }): VNode {
  return (
    <Section title="Conventions">
      <p class="muted">
        What is asked of it where libraries differ. Under <code>any</code>, that edge is not checked.
      </p>
      <Table head={["Edge", "Convention", "Value"]}>
        {scope.conventions.map(({ name, value, edge }) => (
          <tr key={name}>
            <td>{edge}</td>
            <td>{name}</td>
            <td>{value}</td>
          </tr>
        ))}
      </Table>
      <p>Precision classes, which widen its bound: {scope.precision.join(", ") || "none"}.</p>
      <p>Promises about its bits: {scope.promises.join(", ") || "none"}.</p>
    </Section>
  );
}

function Coverage({ lane, scope, triggers }: { lane: Lane; scope: Scope; triggers: Trigger[] }): VNode {
  return (
    <Section title="Coverage by feature">
      <ul class="columns">
        {triggers.map(({ name }, index) => (
          <li key={name}>
            {featureName(name)}:{" "}
            <FeatureCell lane={lane} trigger={name} counts={scope.triggers[index] as TriggerCounts} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Refusals({ lane, scope }: { lane: Lane; scope: Scope }): VNode {
  return (
    <Section title="Refusals">
      {scope.refusals.length === 0 ? (
        <p>It refused no case.</p>
      ) : (
        <Table head={["Cases", "Reason", "Such as"]}>
          {scope.refusals.map(({ reason, example, count }) => (
            <tr key={reason}>
              <td>{whole(count)}</td>
              <td class="wide">{reason}</td>
              <td>
                <CaseLink id={example} lane={lane} />
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Section>
  );
}

export function OneLane({ route }: { route: Route }): VNode {
  const [scopes, triggers] = [useFile("scopes"), useFile("triggers")];
  const [index] = route.get("lane") === "" ? [] : lanesChosen(route.get("lane"));
  if (index === undefined) {
    return (
      <p>
        There is no lane <code>{route.get("lane")}</code>. <a href={link("lanes")}>All lanes</a>
      </p>
    );
  }
  if (scopes === undefined || triggers === undefined) return <Loading />;
  const [lane, scope] = [laneAt(index), scopes[index]];
  const night = lane.nights.at(-1);
  return (
    <>
      <section class={`card ${lane.status}`} aria-label="Status">
        <h2>
          <LaneLabel lane={lane} /> <StatusLabel status={lane.status} />
        </h2>
        {night !== undefined && lane.status !== "missing" && (
          <>
            <p class="muted">
              {describeNight(night)}. {[lane.device, lane.description].filter(Boolean).join("; ")}
            </p>
            <Tallies lane={lane} />
            {lane.problems.map((problem) => (
              <p key={problem}>{problem}</p>
            ))}
          </>
        )}
        <Advice lane={lane} />
      </section>
      {lane.losses.length > 0 && (
        <Section title="Lost coverage">
          <Losses lane={lane} />
        </Section>
      )}
      {scope !== undefined && scope.triggers.length > 0 && (
        <>
          <Domain scope={scope} />
          <Conventions scope={scope} />
          <Coverage lane={lane} scope={scope} triggers={triggers} />
          <Refusals lane={lane} scope={scope} />
        </>
      )}
    </>
  );
}
