// The page has no rights of its own: it calls the same routes as any client.

/** The registry's answer to a request that it did not carry out. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} code
   */
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

/** @type {(error: unknown, code: number) => boolean} */
export const hasCode = (error, code) => error instanceof Refusal && error.code === code;

/**
 * A tag for paths, which escapes what is put in them.
 * @type {(parts: TemplateStringsArray, ...values: (string | number)[]) => string}
 */
export const path = (parts, ...values) => String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/**
 * Like JSON.parse, but a number that a double would alter keeps its digits. Whatever holds users'
 * values is read with this.
 * @param {string} text
 */
export const parseExactly = (text) =>
  JSON.parse(text, (_, value, { source }) =>
    typeof value === "number" && source && String(value) !== source ? JSON.rawJSON(source) : value,
  );

/**
 * Gives the reply's text, or throws a `Refusal`.
 * @param {string} method
 * @param {string} route
 * @param {object} [body] A file, or anything else as JSON.
 */
export async function send(method, route, body) {
  const isJson = body !== undefined && !(body instanceof Blob);
  // With this header a 401 does not make the browser ask for a password.
  const headers = new Headers({ "x-requested-with": "compound" });
  if (isJson) headers.set("content-type", "application/json");
  if (sessionStorage.secret) headers.set("authorization", `Bearer ${sessionStorage.secret}`);
  // A relative address would inherit any credentials in the page's own, which fetch refuses.
  const request = fetch(location.origin + route, { method, headers, body: isJson ? JSON.stringify(body) : body });
  const reply = await request.catch(() => Promise.reject(new Error("The registry cannot be reached.")));
  const text = await reply.text();
  if (reply.ok) return text;
  const details = reply.headers.get("content-type")?.includes("json") ? JSON.parse(text) : {};
  throw new Refusal(details.message ?? `The registry answered ${reply.status}.`, details.error_code ?? reply.status);
}

/** @type {(route: string) => Promise<any>} */
export const get = (route) => send("GET", route).then(JSON.parse);

/** @type {(route: string, body: object) => Promise<any>} */
export const post = (route, body) => send("POST", route, body).then(JSON.parse);

/** @type {(route: string, body: object) => Promise<any>} */
export const put = (route, body) => send("PUT", route, body).then(JSON.parse);

/** @type {(reference: SchemaReference) => Promise<Description>} */
export const describe = (reference) => send("POST", "/ui/api/describe", reference).then(parseExactly);

/**
 * Who is signed in, and what they may not do with a subject, with a mapping, or anywhere.
 * @type {(about?: {subject: string} | {mapping: string}) => Promise<Caller>}
 */
export const getCaller = (about) => get(`/ui/api/caller?${new URLSearchParams(about)}`);

/** @type {(id: string | number, revision?: string | number) => Promise<StoredMapping>} */
export async function getMapping(id, revision) {
  const text = await send("GET", path`/api/v1/mappings/${id}` + (revision ? path`?revision=${revision}` : ""));
  return { ...JSON.parse(text), examples: parseExactly(text).examples };
}
