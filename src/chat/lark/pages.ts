import type { Client } from "@larksuiteoapi/node-sdk";
import { z } from "zod";
import { ChatError } from "../errors.ts";
import type { Call } from "./client.ts";

/** Ten times what a table of 20,000 records takes. */
const MOST_PAGES = 400;

/** All the items of one of a Base's lists, or a failure: never a part of them. */
export async function allPages<Item>(
  call: Call,
  item: z.ZodType<Item>,
  request: (client: Client, cursor: { page_token?: string }) => Promise<unknown>,
): Promise<Item[]> {
  const Page = z.object({
    data: z.object({
      items: z.array(item).nullish(),
      has_more: z.boolean(),
      page_token: z.string().nullish(),
      total: z.number(),
    }),
  });
  const items = new Map<string, Item>();
  let cursor = {};
  for (let page = 0; page < MOST_PAGES; page++) {
    const { data } = await call(Page, (client) => request(client, cursor));
    // A list that shifts between two pages repeats an item, which must not make up for one that it skips.
    for (const each of data.items ?? []) items.set(JSON.stringify(each), each);
    if (!data.has_more && items.size === data.total) return [...items.values()];
    if (!data.has_more || !data.page_token) break;
    cursor = { page_token: data.page_token };
  }
  throw new ChatError(502, "Lark's listing is incomplete: its pages do not add up to its total");
}
