import { randomBytes } from "node:crypto";

export function unguessable(): string {
  return randomBytes(32).toString("base64url");
}
