import { z } from "zod";
import { Checkup } from "../protocol/doctor.ts";
import { text } from "../protocol/fields.ts";
import type { App } from "../workflows/app.ts";
import { examine } from "../workflows/doctor/examine.ts";
import { json, valid } from "./http.ts";
import { GoalParams, type OperatorRoute } from "./operator-route.ts";

const Target = z
  .object({
    repository: text(201)
      .regex(/^[\w-]+\/(?!\.\.?$)[\w.-]+$/, "Expected OWNER/REPO")
      .optional(),
    number: GoalParams.shape.number.optional(),
  })
  .refine(({ repository, number }) => repository || !number, "A number needs its repository");

export function doctorRoutes(operatorRoute: OperatorRoute, app: App): void {
  operatorRoute(
    {
      method: "get",
      path: "/doctor",
      summary: "Check the deployment, a repository, or why a goal does not move",
      request: { query: Target },
      responses: { 200: json("The checks, passed or failed.", Checkup) },
    },
    (context) => examine(app, valid(Target, context.req.query())),
  );
}
