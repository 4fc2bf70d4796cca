// The HTTP API. A failure is thrown as an Error in the app's words, with its `status` and the server's own `detail`.

import { say } from "./messages/say.js";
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
  const [{ status }, { detail }] = [response, content];
  throw Object.assign(new Error(detail ? say(detail) : t("httpError", status)), { status, detail });
}

export const get = (url) => call("GET", url);
