import { join } from "node:path";
import type { Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { CONFIG, fixWith, RESULT, type Repo, VALIDATION } from "../support/repo.ts";
import { useWorld } from "../support/world.ts";
import { useBrowser, violations } from "./browser.ts";

const world = useWorld();
const newTab = useBrowser();
const ASKING = {
  [CONFIG]: `${VALIDATION}authority:\n  pull_request: ask\nmemory:\n  recall: true\n  write_back: true\n`,
};
const PROSE = {
  why: "`add` subtracted its operands.",
  approach: "Use the right sign.",
  risks: "Callers may rely on the old sign.",
};
const question = (text: string) => ({ result: { ...RESULT, reproduction: "blocked", question: text } });
let shop: Repo;

/** Goals in most stages, in two repositories. */
beforeAll(async () => {
  shop = await world.repo(ASKING, { owner: "acme" });
  const api = await world.repo({}, { owner: "acme", isPrivate: true });
  const gaps = [{ name: "postgres", detail: "The integration tests need a database." }];
  await shop.start({ title: "Totals are wrong when a cart has two items" });
  await shop.fix(fixWith({}, { ...PROSE, gaps }));
  await shop.say(1, "/fixloop approve");
  await shop.check(2, "test", "success");
  await shop.say(1, "/fixloop remember Prefer a table of cases to several tests.");
  await shop.start({ title: "Discount codes are applied twice after a reload" });
  await shop.fix(fixWith({}, PROSE));
  await shop.merge(2);
  await shop.reach(1, "merged");
  await shop.start({ title: "Dates are a day off in the export" });
  await shop.agentTurn(question("Which time zone does the exporting server run in?"));
  await api.start({ title: "Pagination skips the last row" });
  await api.fix();
  await shop.say(await shop.issue({ title: "Show the full order history" }), `/fixloop fix after #3`);
  await api.start({ title: "Retry-After is ignored by the client" });
  await api.claim();
});

async function signIn(page: Page, login: string, path = "/") {
  await page.goto(world.env.FIXLOOP_URL + path);
  await page.getByRole("link", { name: "Sign in with GitHub" }).click();
  await page.getByLabel("Username").fill(login);
  await page.getByRole("button", { name: "Authorize" }).click();
  await page.getByRole("navigation").waitFor();
}

test.each([
  ["wide", { width: 1360, height: 860 }, "light"],
  ["narrow", { width: 375, height: 740 }, "dark"],
] as const)("every page is accessible and fits, %s", async (size, viewport, colorScheme) => {
  const page = await newTab({ viewport, colorScheme });
  async function look(name: string, path: string) {
    await page.goto(`${world.env.FIXLOOP_URL}/dashboard${path}`);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${size}.png`), fullPage: true });
    expect.soft(await violations(page), name).toEqual([]);
    expect.soft(await page.evaluate("document.documentElement.scrollWidth"), name).toBeLessThanOrEqual(viewport.width);
  }
  await look("sign-in", "");
  await page.getByLabel("Operator's token").fill(world.env.FIXLOOP_ADMIN_TOKEN as string);
  await page.keyboard.press("Enter");
  await page.getByRole("navigation").waitFor();
  const narrowed = `?repository=${shop.name}`;
  const pages = {
    "needs-you": "",
    board: "/board",
    lane: "/board?lane=finished",
    "goal-gated": `/goals/${shop.name}/3`,
    "goal-merged": `/goals/${shop.name}/1`,
    graph: "/graph",
    metrics: `/metrics${narrowed}`,
    capacity: "/capacity",
    memory: `/memory${narrowed}`,
    missing: "/goals/a/b/1",
  };
  for (const [name, path] of Object.entries(pages)) await look(name, path);

  await page.context().clearCookies();
  await signIn(page, "newcomer");
  for (const path of ["", "/board", "/graph", "/metrics", "/capacity", "/memory"])
    await look(`empty${path.replace("/", "-")}`, path);
});

test("a maintainer signs in, watches a card move, answers its gate by keyboard, and opens the goal", async () => {
  const repo = await world.repo(ASKING);
  const page = await newTab();
  await signIn(
    page,
    "maintainer",
    `/dashboard/board?repository=${(await repo.start({ title: "Watch me" })) && repo.name}`,
  );
  await page.evaluate("window.sameDocument = true");
  const card = (lane: string) => page.locator(`#lane-${lane}`).getByRole("link", { name: "Watch me" });
  await card("waiting").waitFor();
  await repo.agentTurn();
  await card("working").waitFor();
  await repo.verifyTurn();
  await card("decision").waitFor();
  expect(await card("waiting").count()).toBe(0);
  expect(await page.evaluate("window.sameDocument")).toBe(true);

  await page.getByRole("link", { name: "Needs you" }).click();
  expect(await page.getByRole("group", { name: "The patch" }).innerText()).toContain("+exports.add = (a, b) => a + b;");
  await page.getByRole("group", { name: "The patch" }).focus();
  await page.keyboard.press("Tab");
  expect(await page.locator(":focus").innerText()).toBe("Yes, allow that");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "To review or merge on GitHub" }).waitFor();
  expect(await repo.pulls()).toHaveLength(1);

  await page.getByRole("link", { name: "Watch me" }).click();
  await page.getByRole("heading", { name: "Watch me Ready for review" }).waitFor();
  expect(await page.locator(".timeline").innerText()).toContain("maintainer approved the pull_request gate");
});

test("a change elsewhere keeps the answer that is being typed", async () => {
  const repo = await world.repo();
  await repo.start({ title: "First" });
  await repo.agentTurn(question("Which locale?"));
  const page = await newTab();
  await signIn(page, "maintainer", `/dashboard?repository=${repo.name}`);
  await page.getByLabel("Your answer").fill("Turkish");
  await page.getByRole("heading", { name: "Needs you" }).click();
  await repo.start({ title: "<b>Second</b>" });
  await repo.agentTurn(question("Which version?"));
  await page.getByRole("heading", { name: "<b>Second</b>" }).waitFor();
  expect(await page.getByLabel("Your answer").first().inputValue()).toBe("Turkish");
  await page.getByRole("button", { name: "Send the answer" }).first().click();
  expect(JSON.stringify((await repo.claim()).evidence)).toContain("Turkish");
});
