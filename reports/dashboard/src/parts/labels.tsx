import type { VNode } from "preact";
import { type State, states } from "../cells.ts";
import { laneKey } from "../data.ts";
import { issueAddress } from "../format.ts";
import type { Lane, LaneStatus } from "../model.ts";
import { link } from "../route.ts";

const statusSigns: Record<LaneStatus, string> = {
  missing: "⊘",
  stale: "◷",
  failing: "✕",
  incomplete: "◐",
  reduced: "∅",
  ok: "✓",
};

export function StateLabel({ state, text }: { state: State; text?: string }): VNode {
  return (
    <span class={`state ${state}`}>
      <span aria-hidden="true">{states[state].sign}</span> {text ?? states[state].label}
    </span>
  );
}

export function StatusLabel({ status }: { status: LaneStatus }): VNode {
  return (
    <span class={`status ${status}`}>
      <span aria-hidden="true">{statusSigns[status]}</span> {status}
    </span>
  );
}

export function LaneLabel({ lane }: { lane: Lane }): VNode {
  return (
    <span class="lane">
      {lane.name} <span class="tag">{lane.arch || "unknown arch"}</span>
      {lane.simulated && <span class="tag">simulated</span>}
    </span>
  );
}

export function LaneLink({ lane }: { lane: Lane }): VNode {
  return (
    <a href={link("lane", { lane: laneKey(lane) })}>
      <LaneLabel lane={lane} />
    </a>
  );
}

export function CaseLink({ id, lane }: { id: string; lane: Lane }): VNode {
  return (
    <a class="id" href={link("case", { id, lane: laneKey(lane) })}>
      {id}
    </a>
  );
}

export function Issue({ issue }: { issue: string }): VNode {
  const address = issueAddress(issue);
  return address === undefined ? (
    <span class="issue">{issue}</span>
  ) : (
    <a class="issue" href={address} rel="noreferrer">
      {issue}
    </a>
  );
}

export function RuleLink({ rule, issue }: { rule: string; issue?: string }): VNode {
  return (
    <span>
      <a href={link("rules", { rule })}>{rule}</a>
      {issue !== undefined && (
        <>
          , tracked in <Issue issue={issue} />
        </>
      )}
    </span>
  );
}

export function Loading(): VNode {
  return <p class="loading">Loading…</p>;
}
