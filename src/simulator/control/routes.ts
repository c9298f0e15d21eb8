import { randomUUID } from "node:crypto";
import { Hono } from "hono";
import { z } from "zod";
import { validate } from "../input.ts";
import { latestBy } from "../model/lookups.ts";
import type { World } from "../model/world.ts";
import { actionsControls } from "./actions.ts";
import { control, Nothing } from "./control.ts";
import { DeliveryFault, type DeliveryFaults } from "./delivery-faults.ts";
import { queueControls } from "./queue.ts";
import { shuffled } from "./random.ts";
import { RateLimitSetting } from "./rate-limits.ts";
import { type LoggedRequest, RequestFault, type RequestFaults } from "./request-faults.ts";

export interface Controls {
  requests: LoggedRequest[];
  requestFaults: RequestFaults;
  deliveryFaults: DeliveryFaults;
}

const Tail = z.object({ from: z.coerce.number().int().min(0).default(0) });
const Release = z.strictObject({ seed: z.int().optional() });
const Replay = Release.extend({ freshGuids: z.boolean().default(false) });
const Mergeability = z.strictObject({ unknownReads: z.int().min(0) });

/** All that the simulator adds to GitHub. */
export function controlRoutes(world: World, { requests, requestFaults, deliveryFaults }: Controls): Hono {
  const { deliveries } = world;

  function clearFaults(): void {
    requestFaults.clear();
    deliveryFaults.clear();
    world.unknownMergeabilityReads = 0;
  }

  function delayMergeability({ unknownReads }: z.infer<typeof Mergeability>): void {
    world.unknownMergeabilityReads = unknownReads;
  }

  function release({ seed }: z.infer<typeof Release>): void {
    for (const delivery of shuffled(deliveries.release(), seed)) deliveries.send(delivery);
  }

  function replay({ seed, freshGuids }: z.infer<typeof Replay>): void {
    const sent = latestBy(deliveries.attempts, (attempt) => attempt.guid);
    for (const delivery of shuffled(sent, seed)) {
      deliveries.send({ ...delivery, guid: freshGuids ? randomUUID() : delivery.guid, redelivery: !freshGuids });
    }
  }

  function expireTokens(): void {
    for (const token of world.tokens.values()) token.expiresAt = 0;
  }

  return new Hono()
    .route("/actions", actionsControls(world))
    .route("/merge-queue", queueControls(world))
    .get("/requests", (context) => context.json(requests.slice(validate(Tail, context.req.query()).from)))
    .get("/faults", (context) =>
      context.json({ requests: requestFaults.strikes(), deliveries: deliveryFaults.strikes() }),
    )
    .delete(
      "/requests",
      control(Nothing, () => requests.splice(0)),
    )
    .post(
      "/faults/requests",
      control(RequestFault, (fault) => requestFaults.add(fault)),
    )
    .post(
      "/faults/deliveries",
      control(DeliveryFault, (fault) => deliveryFaults.add(fault)),
    )
    .post("/faults/mergeability", control(Mergeability, delayMergeability))
    .post(
      "/rate-limits",
      control(RateLimitSetting, (setting) => world.rateLimits.set(setting)),
    )
    .delete(
      "/rate-limits",
      control(Nothing, () => world.rateLimits.clear()),
    )
    .delete("/faults", control(Nothing, clearFaults))
    .post(
      "/deliveries/hold",
      control(Nothing, () => deliveries.hold()),
    )
    .post("/deliveries/release", control(Release, release))
    .post("/deliveries/replay", control(Replay, replay))
    .get(
      "/deliveries/idle",
      control(Nothing, () => deliveries.idle()),
    )
    .post("/tokens/expire", control(Nothing, expireTokens));
}
