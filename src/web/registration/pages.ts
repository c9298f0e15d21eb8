import { html } from "hono/html";
import { adminTokenPath } from "../../platform/credentials.ts";
import type { Settings } from "../../platform/settings.ts";
import { type Html, page } from "../layout.ts";
import type { Choices, Fields } from "./choices.ts";
import type { AppManifest, CreatedApp } from "./manifest-flow.ts";

function card(title: string, content: Html): Html {
  return page(title, html`<div class="card"><h1>${title}</h1>${content}</div>`);
}

export function formPage(values: Fields, problems: Fields = {}): Html {
  const firstProblem = Object.keys(problems)[0];
  const field = (name: keyof Fields, label: string, hint: Html | string): Html => html`
    <label for="${name}">${label}</label>
    <input id="${name}" name="${name}" value="${values[name]}" aria-describedby="${name}-help"
      aria-invalid="${String(name in problems)}" autocapitalize="none" spellcheck="false"
      ${name === firstProblem && "autofocus"}>
    <div id="${name}-help">
      ${problems[name] && html`<p class="problem" role="alert">${problems[name]}.</p>`}
      <p class="hint">${hint}</p>
    </div>`;
  return card(
    "Register your GitHub App",
    html`<p class="muted">Fixloop works through a GitHub App that you own. Its key stays on this server.</p>
    <form method="post">
      ${field("name", "App name", "It must be unique on GitHub, such as “Fixloop for Acme”.")}
      ${field("organization", "Organisation (optional)", "The account whose repositories it will work on. Leave empty for your own.")}
      <fieldset>
        <legend>How does GitHub reach this server?</legend>
        <p class="muted">GitHub cannot deliver webhooks to localhost. Fill in at least one.</p>
        ${field("publicUrl", "Public URL", html`This server's address on the internet, such as <code>https://fixloop.example.com</code>.`)}
        ${field(
          "webhookProxyUrl",
          "Webhook proxy URL",
          html`To try Fixloop on a laptop, start a channel at <code>smee.io</code> and paste its URL.
            Anyone who knows that URL can read the webhooks.`,
        )}
      </fieldset>
      <p class="actions"><button class="button">Continue</button></p>
    </form>`,
  );
}

export function reviewPage(choices: Choices, manifest: AppManifest, creationUrl: string): Html {
  const permissions = (level: string): string =>
    Object.entries(manifest.default_permissions)
      .flatMap(([name, granted]) => (granted === level ? [name.replaceAll("_", " ")] : []))
      .join(", ");
  return card(
    "Create the App on GitHub",
    html`<p class="muted">Sign in to GitHub in this browser first. It asks you to confirm, then sends you back here.</p>
    <dl>
      <dt>Name</dt><dd>${manifest.name}</dd>
      <dt>Owner</dt><dd>${choices.organization ?? "Your personal account"}</dd>
      <dt>Webhooks</dt><dd>${choices.hookUrl}</dd>
      <dt>Can write</dt><dd>${permissions("write")}</dd>
      <dt>Can read</dt><dd>${permissions("read")}</dd>
    </dl>
    ${
      choices.hookUrl.startsWith("http:") &&
      html`<p class="notice">Without HTTPS, webhooks cross the network unencrypted.</p>`
    }
    <form method="post" action="${creationUrl}">
      <input type="hidden" name="manifest" value="${JSON.stringify(manifest)}">
      <p class="actions"><button class="button">Continue to GitHub</button></p>
    </form>`,
  );
}

export function donePage(app: CreatedApp, adminToken: string, serverUrl: string, settings: Settings): Html {
  const token = settings.provided.adminToken
    ? html`<p>It is the one that you set in <code>FIXLOOP_ADMIN_TOKEN</code>.</p>`
    : html`<pre>${adminToken}</pre>
      <p class="hint">This page shows it only once. The server keeps it in
        <code>${adminTokenPath(settings.dataDirectory)}</code>, where commands run beside it find it.
        Elsewhere, set <code>FIXLOOP_ADMIN_TOKEN</code> to it.</p>`;
  return card(
    `${app.name} is registered`,
    html`<p class="muted">Fixloop is starting at this address. There is nothing to restart.</p>
    <h2>Your operator's token</h2>
    ${token}
    <h2>Next steps</h2>
    <ol>
      <li>Choose the repositories that it may work on.
        <p><a class="button" href="${app.html_url}/installations/new" target="_blank" rel="noreferrer">Install the App</a></p></li>
      <li>Point the command line at this server, and create a token for a runner.
        <pre>export FIXLOOP_URL=${serverUrl}\nfixloop token create my-runner</pre></li>
      <li>Start the runner with that URL and token, where your coding agent is installed.
        <pre>export FIXLOOP_TOKEN=…\nfixloop agent --host claude</pre></li>
      <li>Comment on an issue.
        <pre>/fixloop fix</pre></li>
    </ol>
    <p class="hint">In a clone, <code>fixloop</code> is <code>node dist/src/cli/main.js</code>.
      With Docker Compose, create the token through <code>docker compose exec serve</code>.</p>`,
  );
}

export function failurePage(reason: string, retryUrl: string): Html {
  return card(
    "Registration is not finished",
    html`<p class="notice" role="alert">${reason}</p>
    <p>GitHub has created the App, but Fixloop has not stored its credentials yet. Keep Fixloop running and try again.</p>
    <p class="muted">If it keeps failing, delete the App in GitHub's developer settings and open the one-time link again.</p>
    <p class="actions"><a class="button" href="${retryUrl}">Try again</a></p>`,
  );
}

export function forbiddenPage(): Html {
  return card(
    "Open the one-time link",
    html`<p>Registering this server's GitHub App takes the link that <code>fixloop serve</code> printed when it started.
      Look in the terminal where you ran <code>npm start</code>, or with Docker Compose run:</p>
    <pre>docker compose logs serve</pre>
    <p class="muted">Each start prints a new link. It stops working once the App is registered.</p>`,
  );
}
