// Signing in again, in any tab, replaces the token that a page was served with. The cookie has the current one.

export function csrfToken() {
  return document.cookie.match(/(?:^|; )fieldmark_csrf=(\w+)/)?.[1] ?? "";
}
