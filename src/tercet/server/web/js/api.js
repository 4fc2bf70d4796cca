// The HTTP API. A failure is thrown as an Error with the server's own words, and its status.

import { t } from "./words.js";

/** path`documents/${id}` escapes each value. */
export const path = (parts, ...values) => `api/v1/${String.raw({ raw: parts }, ...values.map(encodeURIComponent))}`;

export async function call(method, url, body, headers = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const request = isJson
    ? { method, headers: { ...headers, "Content-Type": "application/json" }, body: JSON.stringify(body) }
    : { method, headers, body };
  const response = await fetch(url, request).catch(() => {
    throw new Error(t("unreachable"));
  });
  if (response.status === 204) return null;
  const content = response.headers.get("Content-Type")?.includes("json") ? await response.json() : await response.text();
  if (response.ok) return content;
  throw Object.assign(new Error(content.detail ?? `${response.status} ${response.statusText}`), { status: response.status });
}

export const get = (url) => call("GET", url);
