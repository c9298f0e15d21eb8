// All that the checker knows. Nothing in this folder imports from outside it.

export const APP = "fixloop[bot]";
/** The one person without write access. */
export const OUTSIDER = "outsider";

export const WRITES = [
  "status_comment",
  "check_run",
  "branch",
  "commit",
  "pull_request",
  "review_request",
  "thread_reply",
  "agent_comment",
  "issue",
  "merge",
] as const;
export type Write = (typeof WRITES)[number];
export type Writes = Partial<Record<Write, number>>;

/** Where a script must end, whatever faults it meets. */
export interface Expectation {
  ending: string;
  /** How many results of an agent it takes. */
  results: number;
  writes: Writes;
  /** It is stopped in a race, so it may come to less, or to no goal at all. */
  mayFallShort?: boolean;
}

/** What the workload did on one issue. */
export interface GoalRecord {
  script: string;
  repository: string;
  issue: number;
  expects: Expectation;
  commands: { id: number; by: string; body: string; needsAnswer: boolean }[];
  approvals: { holdsBack: Write[]; writtenBefore: Writes }[];
  /** Until when its dependency was open. */
  heldUntil?: number;
  /** Why its script could not go on. */
  stranded?: string;
}

/** What GitHub shows of the App's work on one issue. */
export interface Seen {
  writes: Writes;
  /** The comments that it gave a thumbs-up. */
  reacted: number[];
  replies: number;
}

export interface LoggedRequest {
  method: string;
  path: string;
  actor: string;
  status: number;
  mutation?: boolean;
}

/** Times are in milliseconds since the epoch. */
export interface Rows {
  goals: { id: string; repository: string; issue: number; stage: string; ended: boolean; spent: number }[];
  turns: {
    goal: string;
    task: string;
    kind: string;
    state: string;
    charged: boolean;
    /** How often its end was recorded. */
    endings: number;
    from: number;
    to: number | null;
  }[];
  budgets: { repository: string; turns: number }[];
  gates: { goal: string; kind: string; subject: string; state: string }[];
  effects: {
    key: string;
    goal: string | null;
    kind: string;
    state: string;
    grants: { action: string; by: string }[];
  }[];
  commands: { id: string; kind: string }[];
  unhandledCommands: string[];
  parked: { kind: string; key: string; error: string }[];
}

export interface Evidence {
  goals: (GoalRecord & { seen: Seen })[];
  /** The actions that each repository's config denies. */
  denied: Record<string, string[]>;
  /** The comments whose webhook a server answered with 2xx. */
  acknowledged: Set<number>;
  /** What was last said by each process that ended without being killed. */
  crashes: string[];
  requests: LoggedRequest[];
  rows: Rows;
}

export function nameOf({ repository, issue, script }: GoalRecord): string {
  return `${repository}#${issue} (${script})`;
}

/** What the database holds of one issue. */
export function rowsOf({ goals, turns, gates, effects }: Rows, { repository, issue }: GoalRecord) {
  const own = goals.filter((goal) => goal.repository === repository && goal.issue === issue);
  const isOwn = ({ goal }: { goal: string | null }) => own.some(({ id }) => id === goal);
  return { goals: own, turns: turns.filter(isOwn), gates: gates.filter(isOwn), effects: effects.filter(isOwn) };
}
