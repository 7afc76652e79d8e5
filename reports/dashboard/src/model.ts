// The site's data, as harness/dashboard/model.h describes it.

export interface Night {
  started: string;
  id?: string;
  seconds: number;
  counts: Record<string, number>;
  top_share?: number;
}

export type LaneStatus = "missing" | "stale" | "failing" | "incomplete" | "reduced" | "ok";

export interface Loss {
  since: string;
  text: string;
  example?: string;
}

export interface Lane {
  name: string;
  arch: string;
  description?: string;
  device?: string;
  simulated: boolean;
  status: LaneStatus;
  problems: string[];
  differences: string[];
  command: string[];
  nights: Night[];
  losses: Loss[];
  smoke_command?: string;
}

export interface TriggerCounts {
  passed: number;
  known: number;
  failed: number;
  untested: number;
}

export interface Scope {
  notes: string[];
  domain: { takes?: Record<string, string[]>; refuses?: Record<string, string[]> };
  conventions: { name: string; value: string; edge: string }[];
  precision: string[];
  promises: string[];
  triggers: TriggerCounts[];
  refusals: { reason: string; example: string; count: number }[];
}

export interface Trigger {
  name: string;
  rows: number[];
}

export interface ChangePart {
  lane: number;
  condition?: string;
  details: string[];
  command?: string;
  cases: string[];
  count: number;
}

export interface Change {
  title: string;
  rule?: string;
  issue?: string;
  parts: ChangePart[];
}

export interface Listing<Item> {
  items: Item[];
  total: number;
}

export type ChangeKind =
  | "new"
  | "first_run"
  | "lost"
  | "growing"
  | "unexpected_pass"
  | "excused"
  | "flaky"
  | "on_trunk"
  | "fixed";

export interface Index {
  title: string;
  built: string;
  staleHours: number;
  chunkRows: number;
  outcomes: string[];
  lanes: Lane[];
  changes: Partial<Record<ChangeKind, Listing<Change>>>;
}

export interface Unstable {
  lane: number;
  id: string;
  note: string;
  strip: string;
}

export interface Stability {
  flaky: Listing<Unstable>;
  orderDependent: Listing<Unstable>;
  drifting: Listing<Unstable>;
}

export interface Finding {
  kind: string;
  gates: boolean;
  message: string;
  suggestion?: string;
}

export interface Rule {
  id: string;
  where?: string;
  expect?: string;
  issue?: string;
  issue_state?: string;
  expires?: string;
  reason?: string;
  cases: number;
  since?: string;
  hidden: number;
  audited: boolean;
  findings: Finding[];
}

/** JSON has no infinity or NaN, so those come as words. */
export type Real = number | string;

export interface Check {
  tensor: string;
  max_share: Real;
  rms_share: Real;
  bias_share: Real;
  worst?: { index?: number[]; got: Real; expected: Real; bound: Real };
}

export interface Result {
  outcome: string;
  message?: string;
  where?: string;
  wrong_rows?: [sequence: number, first: number, last: number][];
  diagnosis?: string;
  kernel?: string;
  route?: string[];
  checks?: Check[];
  stderr?: string;
  rule?: string;
  issue?: string;
  near_rule?: string;
  gpu?: number;
  sequence?: string[];
  test?: string;
}

export interface Step {
  sequences: { index: number; queries: number; keys: number }[];
  count: number;
  page_size: number;
  shared_prefix: number;
}

export interface CaseNote {
  row: number;
  lane: number;
  trend?: string[];
  night?: number;
  result?: number;
  command?: string;
  cause?: string;
  step?: Step;
}

export interface Chunk {
  strips: string[];
  notes: CaseNote[];
  results: Result[];
}

export interface Parameter {
  name: string;
  values: string[];
  /** Indices into those; -1 for another runner's test, and -2 for a case that does not use it. */
  by_row: number[];
  /** The index of the value that turns it off. */
  off: number;
}

export interface Latest {
  strip: string;
  rules: { rule: string; rows: number[] }[];
}

/** By the name of its file. */
export interface Files {
  index: Index;
  changes: Partial<Record<ChangeKind, Change[]>>;
  scopes: Scope[];
  triggers: Trigger[];
  ids: string[];
  parameters: Parameter[];
  latest: Latest[];
  rules: Rule[];
  stability: Stability;
  [chunk: `chunk-${number}`]: Chunk;
}
