/** Some servers decode these, or drop a `;parameter`, before they resolve `..`, and so leave the prefix. */
const AMBIGUOUS_PATH = /%2f|%5c|\/(\.|%2e){2};/i;

/**
 * Whether an address that a user named is under one of the operator's URL prefixes: the same origin, and a
 * path that continues the prefix's at a slash. A prefix that is not an HTTP URL allows nothing.
 */
export function isAllowed(url: string, allowed: readonly string[]): boolean {
  const target = parse(url);
  if (!target) return false;
  return allowed
    .map(parse)
    .some((prefix) => prefix?.origin === target.origin && folderOf(target).startsWith(folderOf(prefix)));
}

function parse(text: string): URL | undefined {
  if (!URL.canParse(text)) return undefined;
  const url = new URL(text);
  const isHttp = url.protocol === "http:" || url.protocol === "https:";
  return isHttp && !url.username && !url.password && !AMBIGUOUS_PATH.test(url.pathname) ? url : undefined;
}

const folderOf = ({ pathname }: URL) => (pathname.endsWith("/") ? pathname : `${pathname}/`);
