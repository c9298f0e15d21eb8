import { z } from "zod";
import { anyCase, ObjectId, text } from "./fields.ts";

export const LANES = ["cards", "resources"] as const;
export type Lane = (typeof LANES)[number];

export const ProviderName = z.enum(["builtin", "openviking"]);
export type ProviderName = z.infer<typeof ProviderName>;

export const Surface = z.enum(["planning", "description", "summary", "hours"]);
export type Surface = z.infer<typeof Surface>;

export const Preference = z.object({ id: z.string(), surface: Surface, text: z.string() });
export type Preference = z.infer<typeof Preference>;

const note = text(4000).optional();

/** What an agent says for a learning card, beyond the rest of its result. */
export const LessonNotes = z.object({
  symptom: note.describe("What a user sees, in the words that they would search by."),
  keywords: note.describe("Other words that a reporter might use for the feature, the fault and when it happens."),
  invariant: note.describe("The rule that the code broke."),
  appliesTo: note,
  notFor: note.describe("What looks alike but is another fault."),
  invalidatedBy: note.describe("The change that would make this untrue."),
  confidence: anyCase(["high", "medium", "low"]).optional(),
});

export const Lesson = LessonNotes.extend({
  summary: z.string(),
  reproduction: z.string().optional(),
  rootCause: z.string().optional(),
  repair: z.string().optional(),
});
export type Lesson = z.infer<typeof Lesson>;

export const CardContent = Lesson.extend({
  validation: z.string(),
  revision: ObjectId.describe("The merge commit."),
  files: z
    .array(
      z.object({ path: z.string(), digest: ObjectId.nullable().describe("Null for a file that the fix deleted.") }),
    )
    .describe("The card holds only while these are unchanged."),
});
export type CardContent = z.infer<typeof CardContent>;

export const CardState = z.enum(["active", "quarantined", "superseded"]);
export type CardState = z.infer<typeof CardState>;

const found = { id: z.string(), verdict: z.enum(["confirmed", "stale"]).describe("An agent gets no stale hit.") };

/** What a search found, checked against a revision. */
export const Hit = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("learning_card"), ...found, issue: z.int(), pullRequest: z.int(), card: CardContent }),
  z.object({ kind: z.literal("resource"), ...found, path: z.string() }),
]);
export type Hit = z.infer<typeof Hit>;

/** Advice for a turn. The checkout outranks it. */
export const TurnMemory = z.object({
  preferences: z.array(Preference),
  hits: z.array(Hit),
  searchable: z.boolean().describe("Whether `search_memory` can find anything here."),
  wantsLesson: z.boolean().describe("Whether a merged fix leaves a learning card."),
});
export type TurnMemory = z.infer<typeof TurnMemory>;

export const MAX_QUERY = 2000;

export const MemoryQuery = z.object({
  query: text(MAX_QUERY).min(1).describe("The symptom, an error message, or the names involved."),
});

export const MemorySearch = z.object({
  status: z.enum(["searched", "off", "unavailable"]),
  hits: z.array(Hit),
});
export type MemorySearch = z.infer<typeof MemorySearch>;

export const ListedCard = z.object({
  id: z.string(),
  state: CardState,
  reason: z.string().nullable().describe("Why it is not active."),
  issue: z.int(),
  pullRequest: z.int(),
  card: CardContent,
  createdAt: z.iso.datetime(),
});
export type ListedCard = z.infer<typeof ListedCard>;

export const MemoryListing = z.object({
  recall: z.boolean(),
  writeBack: z.boolean(),
  cards: z.array(ListedCard).describe("The newest, up to the limit."),
  totalCards: z.int(),
  preferences: z.array(Preference.extend({ by: z.string(), createdAt: z.iso.datetime() })),
  resources: z.object({
    paths: z.array(z.string()),
    pinned: z.boolean(),
    revision: ObjectId.nullable().describe("Where the index was last built."),
    files: z.int(),
  }),
  lastSync: z.object({ provider: ProviderName, at: z.iso.datetime(), error: z.string().nullable() }).nullable(),
});
export type MemoryListing = z.infer<typeof MemoryListing>;

const Indexed = z.object({ lane: z.enum(LANES), name: z.string().describe("A card's id or a file's path.") });

export const SyncPreview = z.object({
  provider: ProviderName,
  revision: ObjectId.nullable(),
  add: z.array(Indexed),
  remove: z.array(Indexed),
  started: z.boolean().describe("Whether a worker has been asked to do it."),
});
export type SyncPreview = z.infer<typeof SyncPreview>;
