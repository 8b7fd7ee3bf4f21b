/**
 * Whether a link is http, https, or a path on the same site. A browser ignores tabs and line breaks
 * in a URL, and reads "//" and "/\" as the start of another host.
 */
export function isSafeLink(url: string): boolean {
  return /^(https?:\/\/|\/(?![/\\]))[^\t\n\r]*$/i.test(url);
}
