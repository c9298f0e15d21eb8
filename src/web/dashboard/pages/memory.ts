import { html } from "hono/html";
import { z } from "zod";
import { accessOf } from "../../../github/access.ts";
import type { Repository } from "../../../policy/goal/state.ts";
import { shortId } from "../../../policy/outcome/records.ts";
import { capitalised, counted } from "../../../policy/wording/amounts.ts";
import { text } from "../../../protocol/fields.ts";
import { type Hit, type ListedCard, MAX_QUERY, type MemoryListing } from "../../../protocol/memory.ts";
import { forgetMemory, listMemory, searchMemory } from "../../../workflows/memory/manage.ts";
import { THE_OPERATOR } from "../../../workflows/views/reader.ts";
import type { Html } from "../../layout.ts";
import { ago, badge, type Content, empty, facts, list, panel, type Tone } from "../parts.ts";
import { goalPath } from "../paths.ts";
import { phrase } from "../prose.ts";
import { heading, link, shell } from "../shell.ts";
import { checked, notAWriter, notFound, Problem, readForm, type Visit } from "../visit.ts";

const MOST_CARDS = 50;
const TONES: Record<ListedCard["state"] | Hit["verdict"], Tone> = {
  active: "good",
  confirmed: "good",
  quarantined: "attention",
  stale: "attention",
  superseded: "neutral",
};

const Search = z.object({ query: text(MAX_QUERY).optional() });

export async function memoryPage(visit: Visit): Promise<Response> {
  const { app, repository } = visit;
  const top = await heading(visit, "Memory", "Advice for agents. The checkout always outranks it.");
  const body = repository
    ? await contents(visit, repository, await listMemory(app, repository.id, { limit: MOST_CARDS }))
    : empty("Choose a repository", "Pick one above. Each has its own preferences and learning cards.");
  return shell(visit, { title: "Memory", tab: "Memory", live: false }, html`<div class="column">${top} ${body}</div>`);
}

export async function forget(visit: Visit): Promise<Response> {
  const { app, c, reader, repository } = visit;
  const { id } = checked(z.object({ id: text(100) }), await readForm(c));
  if (!repository) throw notFound();
  if (reader !== THE_OPERATOR && (await accessOf(app.github, repository, reader.login)) !== "write") throw notAWriter();
  if (!(await forgetMemory(app, repository.id, id, reader.login))) throw new Problem(404, "It is forgotten already.");
  return c.redirect(link(visit, "/memory"), 303);
}

async function contents(visit: Visit, repository: Repository, memory: MemoryListing): Promise<Html> {
  const { cards, totalCards, preferences, recall, writeBack, resources, lastSync } = memory;
  const now = visit.app.clock();
  const rules = preferences.map(
    ({ id, surface, text: words, by }) => html`<div class="rule">
      <div><bdi>${words}</bdi><div class="muted small">For ${surface}, by ${by}</div></div>
      ${forgetting(visit, repository, id)}
    </div>`,
  );
  const index =
    resources.revision &&
    `${counted(resources.files, "file")} at ${shortId(resources.revision)}${resources.pinned ? ", pinned" : ""}`;
  const noCards = writeBack
    ? "A card is written when a proven fix is merged."
    : html`Set <code>memory.write_back</code> in <code>.github/fixloop.yml</code> to have each merged fix leave one.`;
  return html`${panel(
    "Preferences",
    list(rules) || html`<p class="muted">None yet. Comment <code>/fixloop remember</code> and a rule on any issue.</p>`,
  )}
  ${panel(
    "Settings",
    facts({
      Recall: recall ? "On" : "Off",
      "Write-back": writeBack ? "On" : "Off",
      "Indexed files": index ?? "None",
      "Last sync":
        lastSync &&
        html`${ago(lastSync.at, now)}, to ${lastSync.provider} ${lastSync.error && badge("danger", lastSync.error)}`,
    }),
  )}
  ${recall && (await search(visit, repository))}
  <h2 class="section">Learning cards${totalCards > cards.length && `: the newest ${cards.length} of ${totalCards}`}</h2>
  ${cards.length > 0 ? cards.map((card) => cardPanel(visit, repository, card)) : empty("No cards yet", noCards)}`;
}

async function search(visit: Visit, repository: Repository): Promise<Html> {
  const { query } = checked(Search, visit.c.req.query());
  const found = query ? await searchMemory(visit.app, repository, query) : undefined;
  const hits = (found?.hits ?? []).map(
    (hit) => html`${badge(TONES[hit.verdict], capitalised(hit.verdict))}
      ${hit.kind === "resource" ? html`<code>${hit.path}</code>` : html`#${hit.issue} <bdi>${hit.card.summary}</bdi>`}`,
  );
  return panel(
    "What would an agent recall?",
    html`<form class="search">
      <input type="hidden" name="repository" value="${repository.full_name}">
      <input type="search" name="query" aria-label="A symptom" placeholder="Describe a symptom" value="${query}" maxlength="${MAX_QUERY}">
      <button class="quiet">Search</button>
    </form>`,
    found &&
      (list(hits) ||
        html`<p class="muted">${found.status === "unavailable" ? "The provider did not answer." : "Nothing."}</p>`),
  );
}

function cardPanel(
  visit: Visit,
  repository: Repository,
  { id, state, reason, issue, card, createdAt }: ListedCard,
): Html {
  const said = (words: string | undefined): Content => words && phrase(words);
  return html`<article class="card panel">
    <h3><bdi>${card.summary}</bdi> ${badge(TONES[state], capitalised(state))}</h3>
    <p class="muted small">
      From <a href="${goalPath({ repository: repository.full_name, issue })}">#${issue}</a>, ${ago(createdAt, visit.app.clock())}. ${reason}
    </p>
    ${facts({
      Symptom: said(card.symptom),
      Reproduction: said(card.reproduction),
      "Root cause": said(card.rootCause),
      Invariant: said(card.invariant),
      Repair: said(card.repair),
      Validation: said(card.validation),
      "Applies to": said(card.appliesTo),
      "Not for": said(card.notFor),
      "Untrue once": said(card.invalidatedBy),
      Confidence: card.confidence,
      Files: card.files.map(({ path }) => html`<code>${path}</code> `),
    })}
    ${forgetting(visit, repository, id)}
  </article>`;
}

function forgetting(visit: Visit, repository: Repository, id: string): Html {
  const button = html`<form method="post" action="${link(visit, "/memory")}" class="buttons">
    <button class="quiet" name="id" value="${id}">Forget ${id}</button>
  </form>`;
  return visit.reader.writes(repository.id) ? button : html`<code>${id}</code>`;
}
