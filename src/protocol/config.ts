import { z } from "zod";
import { anyCase, text } from "./fields.ts";

/** The kinds of outside write that need recorded authority. */
export const ACTIONS = [
  "push",
  "pull_request",
  "review_request",
  "comment",
  "create_issue",
  "merge",
  "privileged_ci",
] as const;
export type Action = (typeof ACTIONS)[number];

/** From the most generous to the strictest. */
export const PERMISSIONS = ["allow", "ask", "deny"] as const;

/** The most that the operator lets any repository permit. */
export type Ceiling = Partial<Record<Action, (typeof PERMISSIONS)[number]>>;

/** The label that means `/fixloop fix`. */
export const FIX_LABEL = "fixloop";

/** Where the common languages keep tests. A `spec` folder or a `test-` prefix alone is too often ordinary source. */
export const DEFAULT_TEST_PATHS = [
  "**/{test,tests,Test,Tests,__tests__,__mocks__,__snapshots__,__fixtures__,testdata,e2e,cypress}/**",
  "**/src/{androidTest,commonTest,jvmTest,integrationTest,testFixtures}/**",
  "**/*{.Test,Tests}/**",
  "spec/**/*.{rb,cr,lua,js,mjs,cjs,jsx,ts,tsx,coffee}",
  "**/spec/{fixtures,support,factories}/**",
  "t/**",
  "**/t/**/*.t",
  "**/{test,tests}.{js,mjs,cjs,ts,py,rs}",
  "test-*.{js,mjs,cjs,ts}",
  "**/conftest.py",
  "**/test_*.{py,rb,c,cc,cpp,lua,sh}",
  "**/*.{test,tests,test-d,tftest}.*",
  "**/*.{spec,e2e-spec,cy}.{js,mjs,cjs,jsx,ts,mts,cts,tsx}",
  "**/*_{test,tests,unittest}.*",
  "**/*_{spec.rb,spec.cr,spec.lua,SUITE.erl}",
  "**/*{Test,Tests}.{java,kt,scala,groovy,cs,fs,vb,php,swift,m,cpp}",
  "**/*.bats",
];

export const MAX_GLOB_LENGTH = 200;

const command = text(2000).min(1);
const MISTYPED_PLACEHOLDER = /(?<![$%])\{\s*(files?|tests?|paths?|test_?files?)\s*\}/i;
const globs = z.array(text(MAX_GLOB_LENGTH).min(1)).max(100);
const count = (most: number): z.ZodInt => z.int().min(1).max(most);
const trailer = text(200).regex(/^[\w-]+: +\S.*$/, "must look like `Signed-off-by: {author}`");
const authority = anyCase(PERMISSIONS);

const handle = text(200).overwrite((value) => value.replace(/^@/, ""));
const login = handle.regex(/^[\w-]+(\[bot\])?$/, "must be one GitHub login");
const peopleAndTeams = z
  .array(handle.regex(/^[\w-]+(\[bot\]|\/[\w.-]+)?$/, "must be one login or org/team; write several as [a, b]"))
  .max(500)
  .default([]);

const routePath = text(MAX_GLOB_LENGTH)
  .min(1)
  .refine((path) => !/[{}]|\*\*\*|^\/$/.test(path), "must be one path, with no wildcards but *, ** and ?");

const MaintainerRoute = z
  .strictObject({
    paths: z.array(routePath).min(1).max(100),
    primary: peopleAndTeams,
    fallback: peopleAndTeams,
    source: text(500)
      .regex(/^https?:\/\/[^\s@]+(\/@[^\s@]+)?$/i, "must be a web link with no email or password in it")
      .optional(),
    trust: anyCase(["verified", "unverified"]).default("verified"),
    date: z.iso.date("must be a date written as 2025-01-31").optional(),
  })
  .refine(({ primary, fallback }) => primary.length + fallback.length > 0, "must name a primary or a fallback contact");
export type MaintainerRoute = z.infer<typeof MaintainerRoute>;

/** `.github/fixloop.yml`. */
export const Config = z.strictObject({
  validation: z
    .strictObject({
      setup: command.optional(),
      test: command
        .refine(
          (text) => !MISTYPED_PLACEHOLDER.test(text.replaceAll("{files}", "")),
          "has a mistyped placeholder: write {files}",
        )
        .optional(),
      checks: z.array(command).max(20).default([]),
      test_paths: globs.min(1).default(DEFAULT_TEST_PATHS),
    })
    .prefault({}),
  limits: z
    .strictObject({
      files: count(1000).default(20),
      lines: count(100_000).default(600),
      turn_minutes: z.number().positive().max(360).default(30),
      turn_cost_usd: z.number().positive().max(10_000).default(5),
      turn_tokens: count(1_000_000_000).default(10_000_000),
      turns_per_issue: count(100).default(6),
      turns_per_day: z.int().min(0).max(100_000).default(50),
      cost_per_day_usd: z.number().min(0).max(1_000_000).default(50),
      protected_paths: globs.default([".github/**", "**/CODEOWNERS"]),
    })
    .prefault({}),
  authority: z
    .strictObject({
      push: authority.default("allow"),
      pull_request: authority.default("allow"),
      review_request: authority.default("allow"),
      comment: authority.default("ask"),
      create_issue: authority.default("ask"),
      merge: authority.default("deny"),
      privileged_ci: authority.default("ask"),
    })
    .prefault({}),
  dry_run: z.boolean().default(false),
  gates: z
    .strictObject({
      remind_after_hours: z.number().positive().max(8760).default(168),
      reminders: z.int().min(0).max(5).default(2),
    })
    .prefault({}),
  backlog: z
    .strictObject({
      label: text(50)
        .min(1)
        .refine((label) => label.toLowerCase() !== FIX_LABEL, `must not be \`${FIX_LABEL}\`, which starts work at once`)
        .optional(),
      open_pull_requests: count(100).default(3),
    })
    .prefault({}),
  memory: z
    .strictObject({
      recall: z.boolean().default(false),
      write_back: z.boolean().default(false),
      resource_paths: globs.default([]),
      resource_revision: text(200)
        .toLowerCase()
        .regex(/^[\da-f]{40}$/, "must be a commit's full id of 40 digits")
        .optional(),
    })
    .prefault({}),
  commits: z.strictObject({ trailers: z.array(trailer).max(10).default([]) }).prefault({}),
  reviewers: z
    .strictObject({
      count: z.int().min(0).max(15).default(1),
      stale_after_hours: z.number().positive().max(8760).default(72),
      allow: peopleAndTeams,
      deny: peopleAndTeams,
      maintainers: z
        .array(MaintainerRoute)
        .refine(
          (routes) => routes.flatMap(({ primary, fallback }) => [...primary, ...fallback]).length <= 500,
          "must name at most 500 contacts in all",
        )
        .default([]),
      // The file's keys are git names and emails. Its reader turns them into digests, because the result is stored.
      identities: z.record(z.hash("sha256"), login).default({}),
    })
    .prefault({}),
});
export type Config = z.infer<typeof Config>;
