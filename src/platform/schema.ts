import type { Generated, Selectable } from "kysely";
import type { Action, Config } from "../protocol/config.ts";
import type { GateKind } from "../protocol/gate.ts";
import type { AgentResult, Defect, TurnReceipt, Usage } from "../protocol/result.ts";
import type { CapabilityGap, Route, Sequel, Stage } from "../protocol/status.ts";
import type { Evidence, TurnKind } from "../protocol/turn.ts";
import type {
  Acceptance,
  Blocker,
  Change,
  Ending,
  Intent,
  Proof,
  ProofPlan,
  Receipt,
  Rulings,
  SubjectFacts,
  TurnNotes,
  Waiver,
} from "./documents.ts";
import type { Tracking } from "./pull-request-documents.ts";
import type { QueueName } from "./storage/queues.ts";
import type { BoardsTables } from "./tables/boards.ts";
import type { MemoryTables } from "./tables/memory.ts";
import type { MetricsTables } from "./tables/metrics.ts";
import type { UpkeepTables } from "./tables/upkeep.ts";

/** The tables, as Kysely sees them. */
export interface Schema extends MetricsTables, BoardsTables, MemoryTables, UpkeepTables {
  /** Webhook deliveries, and our own notes to a worker. `due_at` is null once an entry is handled. */
  inbox: {
    id: string;
    queue: QueueName | null;
    subject: string;
    facts: object;
    received_at: Date;
    attempts: Generated<number>;
    due_at: Date | null;
  };
  repositories: {
    id: number;
    node_id: string;
    installation_id: number;
    full_name: string;
    private: boolean;
    /** `unreachable` may pass, as when the installation is suspended; `gone` ends the goals. */
    access: "ok" | "archived" | "unreachable" | "gone";
    default_branch: string;
    /** Decides nothing while `config_problems` has entries. */
    config: Config;
    config_problems: string[];
    observed_at: Date;
    monitor_at: Date;
    /** How many looks in a row have found nothing that a webhook had not told. */
    quiet_looks: Generated<number>;
  };
  subjects: { repository_id: number; number: number; facts: SubjectFacts; observed_at: Date };
  goals: {
    id: string;
    repository_id: number;
    number: number;
    requested_by: string;
    source: Generated<"command" | "backlog">;
    /** The kind of its turns until there is a pull request. */
    mode: Generated<"fix" | "diagnose" | "triage">;
    rulings: Generated<Rulings>;
    paused_by: string | null;
    /** The comment with our question, until the reporter has replied to it. */
    awaits_reporter: number | null;
    sequel: Sequel | null;
    /** Derived; stored so that lists need not work it out. */
    stage: Stage;
    /** Of the whole outcome as last derived, so that `changed_at` moves only when that does. */
    outcome_digest: string | null;
    changed_at: Generated<Date>;
    title: string | null;
    reproduction: NonNullable<AgentResult["reproduction"]> | null;
    route: Route | null;
    pull_request: number | null;
    tracking: Tracking | null;
    acceptance: Acceptance | null;
    saw_outsider_text: Generated<boolean>;
    turns_spent: Generated<number>;
    /** `turns_spent` when the budget was last renewed. */
    budget_from: Generated<number>;
    /** Turns in a row that brought nothing new. */
    stalls: Generated<number>;
    setbacks: Generated<string[]>;
    ending: Ending | null;
    /** When time alone changes what the goal may do. */
    due_at: Date | null;
    created_at: Date;
    ended_at: Date | null;
  };
  conditions: {
    goal_id: string;
    repository_id: number;
    number: number;
    /** `missing`: met, but the default branch does not contain the merge. */
    state: "pending" | "met" | "missing" | "cycle" | "waived";
    source: "command" | "link";
  };
  tasks: {
    id: string;
    goal_id: string;
    repository_id: number;
    kind: TurnKind;
    state: "paused" | "unhealthy" | "gated" | "waiting" | "throttled" | "eligible" | "leased" | "done" | "cancelled";
    priority: number;
    fair_order: Generated<number>;
    evidence: Evidence[];
    /** Whether this is the one repair turn that a failed patch gets. */
    repair: boolean;
    blocker: Blocker | null;
    attempts: Generated<number>;
    /** Claims that ended because the model's provider was down. They are not attempts. */
    outages: Generated<number>;
    fence: Generated<number>;
    not_before: Date | null;
    created_at: Date;
  };
  tokens: {
    id: string;
    name: string;
    hash: string;
    interactive: boolean;
    /** The operator's authority for the goals that the token starts. */
    can_publish: boolean;
    kinds: TurnKind[];
    /** Null for all. The id decides; the name is the one at the token's creation. */
    repositories: { id: number; name: string }[] | null;
    created_at: Date;
    revoked_at: Date | null;
  };
  turns: {
    id: string;
    task_id: string;
    goal_id: string;
    token_id: string;
    claim_id: string | null;
    /** Its holder cannot send heartbeats while it thinks, so the lease runs to the deadline. */
    interactive: boolean;
    kind: TurnKind;
    fence: number;
    /** `void`: we could not hand the turn over, so it never counted. */
    state: "running" | "settled" | "released" | "expired" | "revoked" | "void";
    revision: string | null;
    merge_head: string | null;
    /** What a `verify` turn was told to run. */
    plan: ProofPlan | null;
    /** The day whose budget this turn drew on; null if it was free. */
    budget_day: string | null;
    /** Digest of the tree, route or question that the turn brought. */
    progress: string | null;
    /** Erased when the goal ends. */
    notes: TurnNotes | null;
    usage: Usage | null;
    receipt: TurnReceipt | null;
    claimed_at: Date;
    expires_at: Date;
    deadline_at: Date;
    ended_at: Date | null;
  };
  daily_budgets: { repository_id: number; day: string; turns: number; cost_usd: Generated<string> };
  /** What a turn proposed: a patch, or a comment when `change` is null. Its text is erased by the end of its goal. */
  proposals: {
    id: string;
    goal_id: string;
    state: "verifying" | "ready" | "pushed" | "published" | "discarded";
    revision: string;
    /** In a conflict, the pull request's head: the commit's first parent. */
    merge_head: string | null;
    repair: boolean;
    change: Change | null;
    result: AgentResult | null;
    patch: Uint8Array | null;
    guidance: Evidence[] | null;
    plan: ProofPlan | null;
    proof: Proof | null;
    waiver: Waiver | null;
    privileged_workflows: Generated<string[]>;
    commit_id: string | null;
    created_at: Date;
  };
  gates: {
    id: string;
    goal_id: string;
    kind: GateKind;
    /** What exactly is asked about: a task, a proposal, an effect or a dependency. */
    subject: string;
    state: "open" | "approved" | "rejected" | "moot";
    opened_at: Date;
    settled_at: Date | null;
    settled_by: string | null;
  };
  grants: {
    id: string;
    goal_id: string;
    action: Action;
    /** The proposal that a gate approved, or null for a command's standing grant. */
    subject: string | null;
    granted_by: string;
    granted_at: Date;
    expires_at: Date;
    revoked_at: Date | null;
  };
  effects: {
    key: string;
    position: Generated<number>;
    repository_id: number;
    number: number;
    goal_id: string | null;
    intent: Intent;
    version: Generated<number>;
    /** `withheld`: when its moment came it had no authority, or the repository took no writes. */
    state: "pending" | "done" | "withheld" | "failed";
    /** A write was sent and its fate is unknown. */
    uncertain: Generated<boolean>;
    attempts: Generated<number>;
    error: string | null;
    grant_ids: string[] | null;
    receipt: Receipt | null;
    /** Held by a worker until `due_at`. */
    lock_id: string | null;
    slot_at: Date | null;
    due_at: Date;
    created_at: Date;
  };
  write_slots: { installation_id: number; next_at: Date };
  events: {
    id: string;
    position: Generated<number>;
    kind: string;
    repository_id: number;
    number: number;
    goal_id: string | null;
    data: Record<string, unknown>;
    at: Date;
  };
  /** A rate limit that is nearly or wholly used up. */
  api_limits: { installation_id: number; resource: "rest" | "graphql"; exhausted: boolean; until: Date };
  /** Who reviewed a merged pull request, and its files. */
  past_reviews: {
    repository_id: number;
    number: number;
    review: { time: number; author: string; reviewers: string[]; files: string[] };
  };
  /** Another defect that an agent reproduced. Its text is erased once it is no longer pending. */
  defects: {
    id: string;
    goal_id: string;
    repository_id: number;
    fingerprint: string;
    revision: string;
    report: Defect | null;
    state: "pending" | "filed" | "duplicate" | "dropped";
    issue: number | null;
  };
  capability_gaps: {
    repository_id: number;
    name: string;
    detail: string;
    goal_id: string;
    state: CapabilityGap["state"];
    changed_at: Date;
  };
  /** `repository:ID` or `installation:ID`. */
  pauses: { scope: string };
  marks: { name: string; at: Date };
  service_pulse: { id: boolean; at: Date };
}

export type Row<Table extends keyof Schema> = Selectable<Schema[Table]>;
