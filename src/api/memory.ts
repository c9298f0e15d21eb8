import type { App } from "../workflows/app.ts";
import type { OperatorRoute } from "./operator-route.ts";

export function memoryRoutes(_operatorRoute: OperatorRoute, _app: App): void {}
