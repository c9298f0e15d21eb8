import { z } from "zod";
import { Count, Parked, ParkedSelection, QueueDepth } from "../protocol/upkeep.ts";
import type { App } from "../workflows/app.ts";
import { dropParked, parkedWork, retryParked } from "../workflows/upkeep/parked.ts";
import { queueDepths } from "../workflows/upkeep/queue-depths.ts";
import { json, readJson, valid } from "./http.ts";
import type { OperatorRoute } from "./operator-route.ts";

const ACTIONS = [
  { path: "/parked/retry", summary: "Try parked work again now", act: retryParked },
  { path: "/parked/drop", summary: "Give up on parked entries and failed writes", act: dropParked },
];

export function upkeepRoutes(operatorRoute: OperatorRoute, app: App): void {
  operatorRoute(
    {
      method: "get",
      path: "/parked",
      summary: "List the work that kept failing, the latest first",
      responses: { 200: json("The parked work.", z.array(Parked)) },
    },
    () => parkedWork(app),
  );
  for (const { path, summary, act } of ACTIONS) {
    operatorRoute(
      {
        method: "post",
        path,
        summary,
        request: { body: json("Which work.", ParkedSelection) },
        responses: { 200: json("How much of it was affected.", Count) },
      },
      async (context) => ({ count: await act(app, valid(ParkedSelection, await readJson(context))) }),
    );
  }
  operatorRoute(
    {
      method: "get",
      path: "/queues",
      summary: "How much waits in each queue",
      responses: { 200: json("The queues.", z.array(QueueDepth)) },
    },
    () => queueDepths(app),
  );
}
