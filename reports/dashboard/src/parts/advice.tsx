// Why a lane has no results or fewer, and what to do about it.
import type { VNode } from "preact";
import { laneAt, laneKey, lanesChosen, site } from "../data.ts";
import { describeNight, shellWord } from "../format.ts";
import type { Lane } from "../model.ts";
import type { Route } from "../route.ts";
import { Command } from "./command.tsx";
import { CaseLink } from "./labels.tsx";

function NeverReported({ lane }: { lane: Lane }): VNode {
  const namesakes = site.lanes.filter((other) => other.name === lane.name && other.nights.length > 0);
  return (
    <>
      <p>
        <code>--expect-lane</code> names {laneKey(lane)}, but no report has it.
        {namesakes.length > 0 && ` That name has reported as ${namesakes.map(laneKey).join(", ")}.`}
      </p>
      <ul>
        <li>
          Check that its job ran, and that its report reached <code>attest dashboard</code>.
        </li>
        <li>Check that the job's lane has this name and arch.</li>
        <li>
          If it is no longer wanted, remove it from <code>--expect-lane</code>.
        </li>
      </ul>
    </>
  );
}

export function Advice({ lane }: { lane: Lane }): VNode | null {
  const night = lane.nights.at(-1);
  if (night === undefined) return <NeverReported lane={lane} />;
  if (lane.status === "missing") {
    return (
      <>
        <p>It could not start on {describeNight(night)}.</p>
        <pre>{lane.problems.join("\n")}</pre>
        {lane.smoke_command !== undefined && (
          <>
            <p>Mend that on its machine, until this starts it:</p>
            <Command text={lane.smoke_command} />
          </>
        )}
      </>
    );
  }
  if (lane.status !== "stale") return null;
  const arch = lane.arch === "" ? "" : ` --arch ${shellWord(lane.arch)}`;
  return (
    <>
      <p>Its last report is of {describeNight(night)}. Check that its job still runs. If it is retired, forget it:</p>
      <Command text={`attest history forget --lane ${shellWord(lane.name)}${arch}`} />
    </>
  );
}

export function Losses({ lane }: { lane: Lane }): VNode | null {
  const [latest] = lane.losses;
  if (latest === undefined) return null;
  return (
    <>
      <ul>
        {lane.losses.map(({ since, text, example }) => (
          <li key={since + text}>
            Since {since}: {text} {example !== undefined && <CaseLink id={example} lane={lane} />}
          </li>
        ))}
      </ul>
      <p>
        This stays until the coverage returns. To accept it, give <code>attest dashboard</code> this flag:
      </p>
      <Command text={`--accept-losses ${shellWord(`${laneKey(lane)}=${latest.since}`)}`} />
    </>
  );
}

/** In place of an empty list. If the chosen lane has no results at all, that is why. */
export function NothingFits({ route, text }: { route: Route; text: string }): VNode {
  const [lane] = route.get("lane") === "" ? [] : lanesChosen(route.get("lane")).map(laneAt);
  return lane?.status === "missing" ? <Advice lane={lane} /> : <p>{text}</p>;
}
