import { expect, test } from "vitest";
import { edgeLabel, nodeName, nodeStatus } from "../../src/policy/graph/labels.ts";
import { Graph } from "../../src/protocol/graph.ts";
import { progressGraph } from "../../src/workflows/graph.ts";
import { fixloop } from "../support/cli.ts";
import { useWorld } from "../support/world.ts";
import { seedRepository } from "./rows.ts";

const world = useWorld({ FIXLOOP_SWEEP_SECONDS: "3600" });

function sentences({ nodes, edges }: Graph) {
  const names = new Map(nodes.map((node) => [node.id, nodeName(node)]));
  return edges.map((edge) => `${names.get(edge.from)} ${edgeLabel(edge)} ${names.get(edge.to)}`);
}

test("a history becomes nodes and edges, in the API and on the command line", async () => {
  const [app, lib] = [await seedRepository(world.db, "a/app"), await seedRepository(world.db, "a/lib")];
  await app.subject(2, "pull_request", "closed");
  await app.goal(1, "closed", { pull_request: 2 });
  await app.subject(3, "pull_request", "merged");
  const fixed = await app.goal(1, "merged", { pull_request: 3, sequel: { kind: "next_issue", issue: 5 } });
  await Promise.all([fixed.found(4), fixed.found(null, "dropped"), fixed.lacked("a <browser>")]);
  await app.subject(6, "pull_request");
  await app.goal(6, "review_wait", { pull_request: 6 });
  await Promise.all([lib.goal(7, "working"), lib.goal(8)]);
  const waiting = await app.goal(5, "waiting");
  await Promise.all([waiting.waitsFor(app, 3, "met"), waiting.waitsFor(lib, 7)]);

  const graph = Graph.parse(await world.operator("GET", "/graph?repository=A/App"));
  expect(graph.nodes.map((node) => `${node.kind} ${nodeName(node)} ${nodeStatus(node)}`)).toEqual([
    "issue a/app#5 waiting",
    "pull_request a/app#3 merged",
    "issue a/lib#7 working",
    "pull_request a/app#6 review wait",
    "issue a/app#1 merged",
    "issue a/app#4 open",
    "gap a <browser> reported",
    "pull_request a/app#2 closed",
  ]);
  expect(sentences(graph)).toEqual([
    "a/app#3 no longer blocks a/app#5",
    "a/lib#7 blocks a/app#5",
    "a/app#1 fixed by a/app#3",
    "a/app#1 found a/app#4",
    "a/app#1 lacked a <browser>",
    "a/app#1 followed by a/app#5",
    "a/app#1 proposed fix a/app#2",
  ]);
  expect(graph.cut).toBe(false);

  const { stdout } = await fixloop(["graph", "a/app"], world.env);
  expect(stdout).toContain('n6{{"capability gap a #60;browser#62;<br>reported"}}');
  expect(stdout).toContain("n2 -.->|blocks| n0");
  expect(JSON.parse((await fixloop(["graph", "--json"], world.env)).stdout).nodes).toHaveLength(9);
  expect((await fixloop(["graph", "a/none"], world.env)).stderr).toBe("fixloop: Fixloop knows no repository a/none.");
});

test("a repository that the viewer may not see changes nothing in their graph", async () => {
  const [open, secret] = [await seedRepository(world.db, "b/open"), await seedRepository(world.db, "b/secret", true)];
  const goal = await open.goal(1, "waiting");
  const view = (repositoryIds: number[] | "all") => progressGraph(world, { repositoryIds, visible: [open.id] }, 1);
  const before = await view("all");
  await (await secret.goal(77)).waitsFor(open, 1);
  await goal.waitsFor(secret, 77);

  expect(before).toMatchObject({ nodes: [{ repository: "b/open" }], cut: false });
  for (const asked of ["all", [open.id], [open.id, secret.id]] as const)
    expect(await view(asked as any)).toEqual(before);
  expect(await view([secret.id])).toEqual({ nodes: [], edges: [], cut: false });
  expect((await progressGraph(world, { repositoryIds: "all", visible: [] })).nodes).toEqual([]);
});

test("without a Base, its commands say how to set one up", async () => {
  const { exitCode, stderr } = await fixloop(["base", "sync"], world.env);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("Set lark.base in the file")]);
});

test("a full graph keeps open goals, then the newest, and says that it is cut", async () => {
  const repository = await seedRepository(world.db, "c/app");
  await repository.goal(1);
  for (const number of [2, 3, 4]) await repository.goal(number, "merged", { pull_request: 10 * number });
  const within = async (maxNodes: number) => {
    const { nodes, edges, cut } = await progressGraph(
      world,
      { repositoryIds: [repository.id], visible: "all" },
      maxNodes,
    );
    return { numbers: nodes.map((node: any) => node.number), edges: edges.length, cut };
  };
  expect(await within(4)).toEqual({ numbers: [1, 4, 40, 3], edges: 1, cut: true });
  expect(await within(7)).toEqual({ numbers: [1, 4, 40, 3, 30, 2, 20], edges: 3, cut: false });
});
