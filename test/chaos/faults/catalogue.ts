import { APP } from "../checker/evidence.ts";
import type { Role } from "../deployment/supervised.ts";
import type { Plan } from "../run.ts";
import type { Injector } from "./injector.ts";

export interface Fault {
  kind: string;
  weight: number;
  /** Gives whether it really struck. */
  strike(injector: Injector): Promise<boolean>;
}

const WRITES = [
  { method: "POST", path: "/issues/\\d+/comments$" },
  { method: "PATCH", path: "/issues/comments/\\d+$" },
  { method: "POST", path: "/reactions$" },
  { method: "POST", path: "/git-receive-pack$" },
  { method: "POST", path: "/pulls$" },
  { method: "POST", path: "/check-runs$" },
  { method: "POST", path: "/requested_reviewers$" },
  { method: "POST", path: "/replies$" },
  { method: "POST", path: "/issues$" },
  { method: "PUT", path: "/merge$" },
];
const READS = [
  { path: "/graphql$" },
  { path: "/access_tokens$" },
  { path: "/git-upload-pack$" },
  { path: "/permission$" },
  { method: "GET", path: "/repos/" },
];
const FAILURES = [{ status: 500 }, { status: 502 }, { status: 503 }, { cut: true }];
const SLOW_DOWN = { headers: { "retry-after": "1" } };
/** Never 403, by which the primary limit is known to have struck. */
const SECONDARY_LIMITS = [
  { path: "/repos/", status: 429, body: { message: "You have exceeded a secondary rate limit." }, ...SLOW_DOWN },
  { path: "/graphql$", status: 200, body: { errors: [{ type: "RATE_LIMITED", message: "Slow down." }] }, ...SLOW_DOWN },
];

const failing = (kind: string, weight: number, targets: object[], when: string): Fault => ({
  kind,
  weight,
  strike: (it) => it.arm("requests", { actor: APP, when, ...it.pick(targets), ...it.pick(FAILURES) }),
});

const disturbing = (kind: string, weight: number, rules: { count?: number; [field: string]: unknown }[]): Fault => ({
  kind,
  weight,
  strike: (it) => it.arm("deliveries", { ...it.pick(rules), seed: it.pick([1, 2, 3, 4, 5]) }),
});

const killing = (role: Role, weight: number): Fault => ({
  kind: `${role} killed`,
  weight,
  async strike(it) {
    const victim = it.pick(it.deployment.processes.filter((each) => each.role === role));
    const reach = it.pick(["process", "group"] as const);
    if (!victim.readyLine) return false;
    await victim.kill(reach);
    return true;
  },
});

const EVERYWHERE: Fault[] = [
  killing("serve", 2),
  killing("runner", 2),
  failing("write failed before", 8, WRITES, "before"),
  failing("write failed after", 20, WRITES, "after"),
  failing("read failed", 8, READS, "before"),
  disturbing("delivery dropped", 6, [{ effect: "drop" }, { effect: "drop", event: "issue_comment" }]),
  // Nothing can bring back a command of which GitHub itself has no record.
  disturbing(
    "delivery lost",
    2,
    ["pull_request", "pull_request_review", "check_run"].map((event) => ({ effect: "lose", event })),
  ),
  disturbing("delivery repeated", 6, [
    { effect: "repeat", times: 3 },
    { effect: "repeat", times: 3, ms: 2000, event: "issue_comment", action: "created" },
  ]),
  disturbing("deliveries reordered", 6, [{ effect: "reorder", count: 8, ms: 2000 }]),
  {
    kind: "secondary rate limit",
    weight: 2,
    strike: (it) => it.arm("requests", { actor: APP, ...it.pick(SECONDARY_LIMITS) }),
  },
  {
    kind: "rate limit used up",
    weight: 2,
    strike: (it) =>
      it.provoke(
        403,
        () => it.simulator.control("POST", "/rate-limits", { rest: { limit: 0, windowSeconds: 2 } }),
        () => it.simulator.control("DELETE", "/rate-limits"),
      ),
  },
  {
    kind: "tokens expired",
    weight: 2,
    strike: (it) => it.provoke(401, () => it.simulator.control("POST", "/tokens/expire")),
  },
];

const SCALED: Fault[] = [
  killing("worker", 2),
  {
    kind: "Redis wiped",
    weight: 3,
    strike: async ({ deployment: { services } }) => services?.wipeRedis().then(() => true) ?? false,
  },
  ...(["fast", "immediate"] as const).map(
    (mode): Fault => ({
      kind: mode === "fast" ? "Postgres restarted" : "Postgres crashed",
      weight: 1,
      strike: async ({ deployment: { services } }) => services?.restartPostgres(mode).then(() => true) ?? false,
    }),
  ),
];

/** The fault that the sabotaged guard is there for. */
export const LOST_REPLY = failing("write failed after", 1, WRITES.slice(0, 1), "after");

export function faultsFor(deployment: Plan["deployment"]): Fault[] {
  return deployment === "scaled" ? [...EVERYWHERE, ...SCALED] : EVERYWHERE;
}
