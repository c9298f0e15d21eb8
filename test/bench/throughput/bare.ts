import { createHmac } from "node:crypto";
import { createServer } from "node:http";

// The limit for any receiver: it checks the signature and parses the body, and stores nothing.
const secret = process.env.WEBHOOK_SECRET as string;
const server = createServer((request, response) => {
  const chunks: Buffer[] = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const body = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
    const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
    const signed = request.headers["x-hub-signature-256"] === signature;
    response.statusCode = signed && JSON.parse(body.toString()) ? 202 : 401;
    response.end();
  });
}).listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${(server.address() as any).port}/`));
