import { statements } from "./statements.ts";

export const kernel = statements([
  `create table inbox (
    id text primary key,
    queue text,
    subject text not null,
    facts jsonb not null,
    received_at timestamptz not null,
    attempts integer not null default 0,
    due_at timestamptz
  )`,
  "create index inbox_pending on inbox (queue, subject) where due_at is not null",
  "create index inbox_age on inbox (received_at)",

  `create table repositories (
    id bigint primary key,
    node_id text not null,
    installation_id bigint not null,
    full_name text not null,
    private boolean not null,
    access text not null,
    default_branch text not null,
    config jsonb not null,
    config_problems jsonb not null,
    observed_at timestamptz not null,
    monitor_at timestamptz not null,
    quiet_looks integer not null default 0
  )`,
  "create index repositories_by_name on repositories (lower(full_name))",

  `create table subjects (
    repository_id bigint not null references repositories,
    number integer not null,
    facts jsonb not null,
    observed_at timestamptz not null,
    primary key (repository_id, number)
  )`,

  `create table goals (
    id uuid primary key,
    repository_id bigint not null references repositories,
    number integer not null,
    requested_by text not null,
    source text not null default 'command',
    mode text not null default 'fix',
    rulings jsonb not null default '{}',
    paused_by text,
    awaits_reporter bigint,
    sequel jsonb,
    stage text not null,
    route text,
    pull_request integer,
    tracking jsonb,
    acceptance jsonb,
    saw_outsider_text boolean not null default false,
    turns_spent integer not null default 0,
    budget_from integer not null default 0,
    stalls integer not null default 0,
    setbacks jsonb not null default '[]',
    ending jsonb,
    due_at timestamptz,
    created_at timestamptz not null,
    ended_at timestamptz,
    check ((ending is null) = (ended_at is null))
  )`,
  "create unique index goals_one_open_per_issue on goals (repository_id, number) where ended_at is null",
  "create index goals_by_issue on goals (repository_id, number)",
  "create index goals_by_pull_request on goals (repository_id, pull_request) where pull_request is not null",
  "create index goals_without_sequel on goals (repository_id) where sequel is null",
  "create index goals_due on goals (due_at) where due_at is not null",

  `create table conditions (
    goal_id uuid not null references goals,
    repository_id bigint not null,
    number integer not null,
    state text not null,
    source text not null,
    primary key (goal_id, repository_id, number),
    foreign key (repository_id, number) references subjects
  )`,
  "create index conditions_by_subject on conditions (repository_id, number)",

  `create table tasks (
    id uuid primary key,
    goal_id uuid not null references goals,
    repository_id bigint not null,
    kind text not null,
    state text not null,
    priority integer not null,
    fair_order bigint not null default 0,
    evidence jsonb not null,
    repair boolean not null,
    blocker jsonb,
    attempts integer not null default 0,
    outages integer not null default 0,
    fence integer not null default 0,
    not_before timestamptz,
    created_at timestamptz not null
  )`,
  "create index tasks_open on tasks (goal_id) where state not in ('done', 'cancelled')",
  "create index tasks_claim_order on tasks (priority, fair_order, created_at) where state = 'eligible'",
  "create index tasks_repository_order on tasks (repository_id, priority, fair_order) where state = 'eligible'",

  `create table tokens (
    id uuid primary key,
    name text not null,
    hash text not null unique,
    interactive boolean not null,
    can_publish boolean not null,
    kinds jsonb not null,
    repositories jsonb,
    created_at timestamptz not null,
    revoked_at timestamptz
  )`,

  `create table turns (
    id uuid primary key,
    task_id uuid not null references tasks,
    goal_id uuid not null references goals,
    token_id uuid not null references tokens,
    claim_id uuid,
    interactive boolean not null,
    kind text not null,
    fence integer not null,
    state text not null,
    revision text,
    merge_head text,
    plan jsonb,
    budget_day text,
    progress text,
    notes jsonb,
    usage jsonb,
    receipt jsonb,
    claimed_at timestamptz not null,
    expires_at timestamptz not null,
    deadline_at timestamptz not null,
    ended_at timestamptz,
    unique (task_id, fence)
  )`,
  "create unique index turns_one_holder_per_goal on turns (goal_id) where state = 'running'",
  "create unique index turns_by_claim on turns (token_id, claim_id) where state = 'running'",
  "create index turns_by_goal on turns (goal_id)",

  `create table daily_budgets (
    repository_id bigint not null references repositories,
    day text not null,
    turns integer not null check (turns >= 0),
    cost_usd numeric not null default 0,
    primary key (repository_id, day)
  )`,

  `create table proposals (
    id uuid primary key references turns,
    goal_id uuid not null references goals,
    state text not null,
    revision text not null,
    merge_head text,
    repair boolean not null,
    change jsonb,
    result jsonb,
    patch bytea,
    guidance jsonb,
    plan jsonb,
    proof jsonb,
    waiver jsonb,
    privileged_workflows jsonb not null default '[]',
    commit_id text,
    created_at timestamptz not null
  )`,
  "create unique index proposals_one_live_per_goal on proposals (goal_id) where state in ('verifying', 'ready', 'pushed')",
  "create index proposals_by_goal on proposals (goal_id)",

  `create table gates (
    id uuid primary key,
    goal_id uuid not null references goals,
    kind text not null,
    subject text not null,
    state text not null,
    opened_at timestamptz not null,
    settled_at timestamptz,
    settled_by text
  )`,
  "create index gates_by_goal on gates (goal_id)",
  "create unique index gates_asked_once on gates (goal_id, kind, subject) where state = 'open'",

  `create table grants (
    id uuid primary key,
    goal_id uuid not null references goals,
    action text not null,
    subject text,
    granted_by text not null,
    granted_at timestamptz not null,
    expires_at timestamptz not null,
    revoked_at timestamptz
  )`,
  "create index grants_by_goal on grants (goal_id)",

  `create table effects (
    key text primary key,
    position bigint generated always as identity,
    repository_id bigint not null references repositories,
    number integer not null,
    goal_id uuid references goals,
    intent jsonb not null,
    version integer not null default 1,
    state text not null,
    uncertain boolean not null default false,
    attempts integer not null default 0,
    error text,
    grant_ids jsonb,
    receipt jsonb,
    lock_id uuid,
    slot_at timestamptz,
    due_at timestamptz not null,
    created_at timestamptz not null
  )`,
  "create index effects_pending on effects (repository_id, number) where state = 'pending'",
  "create index effects_by_goal on effects (goal_id)",
  "create index effects_by_message on effects ((receipt ->> 'message')) where receipt ->> 'message' is not null",

  `create table write_slots (
    installation_id bigint primary key,
    next_at timestamptz not null
  )`,

  `create table events (
    id text primary key,
    position bigint generated always as identity,
    kind text not null,
    repository_id bigint not null,
    number integer not null,
    goal_id uuid references goals,
    data jsonb not null,
    at timestamptz not null
  )`,
  "create index events_by_subject on events (repository_id, number)",

  `create table api_limits (
    installation_id bigint not null,
    resource text not null,
    exhausted boolean not null,
    until timestamptz not null,
    primary key (installation_id, resource, exhausted)
  )`,

  `create table past_reviews (
    repository_id bigint not null references repositories,
    number integer not null,
    review jsonb not null,
    primary key (repository_id, number)
  )`,

  `create table defects (
    id uuid primary key,
    goal_id uuid not null references goals,
    repository_id bigint not null references repositories,
    fingerprint text not null,
    revision text not null,
    report jsonb,
    state text not null,
    issue integer,
    unique (repository_id, fingerprint)
  )`,
  "create index defects_by_goal on defects (goal_id)",

  `create table capability_gaps (
    repository_id bigint not null references repositories,
    name text not null,
    detail text not null,
    goal_id uuid not null references goals,
    state text not null,
    changed_at timestamptz not null,
    primary key (repository_id, name)
  )`,

  "create table pauses (scope text primary key)",

  `create table marks (
    name text primary key,
    at timestamptz not null
  )`,

  `create table service_pulse (
    id boolean primary key check (id),
    at timestamptz not null
  )`,
]);
