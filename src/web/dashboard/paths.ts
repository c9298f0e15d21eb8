export const HOME = "/dashboard";
export const SIGN_IN_PATH = "/auth/github";
/** GitHub knows this one from the App's manifest. */
export const CALLBACK_PATH = `${SIGN_IN_PATH}/callback`;
export const OPERATOR_SIGN_IN_PATH = "/auth/operator";
export const SIGN_OUT_PATH = "/auth/out";
export const CHANGES_PATH = `${HOME}/changes`;

export function goalPath({ repository, issue }: { repository: string; issue: number }): string {
  return `${HOME}/goals/${repository}/${issue}`;
}

export function withQuery(path: string, query: Record<string, string | number | undefined>): string {
  const present = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return present.length > 0 ? `${path}?${new URLSearchParams(Object.fromEntries(present))}` : path;
}

/** Where a form or link asks to return to, if that is one of our own pages. */
export function ownPage(wanted: string | undefined): string {
  return wanted && /^\/dashboard(?:[/?][\w./?&=%:+-]{0,500})?$/.test(wanted) && !wanted.includes("..") ? wanted : HOME;
}
