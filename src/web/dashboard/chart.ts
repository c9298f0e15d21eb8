import { html } from "hono/html";
import { formatValue } from "../../policy/metrics/format.ts";
import type { Html } from "../layout.ts";
import type { Tone } from "./parts.ts";

export interface Series {
  name: string;
  tone: Tone;
  /** One for each day. A day without evidence has none. */
  values: (number | undefined)[];
}

const BAR_SHARE = 0.8;

/** Bars side by side for each day. Only they stretch with the page, so the labels keep their size on a phone. */
export function chart(days: string[], series: Series[]): Html {
  const highest = Math.max(1, ...series.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const width = BAR_SHARE / series.length;
  const bars = series.map(({ name, tone, values }, place) =>
    values.map((value, day) => {
      const x = (day + (1 - BAR_SHARE) / 2 + place * width).toFixed(2);
      return value
        ? html`<rect class="${tone}" x="${x}" y="${highest - value}" width="${width}" height="${value}"><title>${days[day]}, ${name}: ${value}</title></rect>`
        : "";
    }),
  );
  const peaks = series.map(
    ({ name, values }) => `${name}: at most ${Math.max(...values.map((value) => value ?? 0))} a day`,
  );
  return html`<figure class="chart small muted">
    <span>${formatValue(highest, "count")}</span>
    <svg viewBox="0 0 ${days.length} ${highest}" preserveAspectRatio="none" role="img" aria-label="${peaks.join(". ")}">${bars}</svg>
    <figcaption>
      <span>${days[0]}</span>
      <span>${series.map(({ name, tone }) => html`<span class="key ${tone}">${name}</span>`)}</span>
      <span>${days.at(-1)}</span>
    </figcaption>
  </figure>`;
}
