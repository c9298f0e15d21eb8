import { Hono } from "hono";
import type { App } from "../workflows/app.ts";

export function monitoringRoutes(_app: App, _adminToken: string): Hono {
  return new Hono();
}
