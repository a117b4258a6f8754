// Prepares and inspects the registry behind the page, as its administrator.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";

export const url = process.argv[3];
export const keys = JSON.parse(process.env.KEYS ?? "{}");

export async function call(method, route, body, status = 200) {
  const headers = { "content-type": "application/json", ...(keys.admin && { authorization: `Bearer ${keys.admin}` }) };
  const reply = await fetch(url + route, { method, headers, body: JSON.stringify(body) });
  const text = await reply.text();
  assert.equal(reply.status, status, `${method} ${route}: ${text}`);
  return JSON.parse(text);
}

export const get = (route) => call("GET", route);
export const configure = (subject, config) => call("PUT", `/config/${encodeURIComponent(subject)}`, config);
export const register = (subject, schema, status) =>
  call("POST", `/subjects/${encodeURIComponent(subject)}/versions`, schema, status);
export const getMapping = (id) => get(`/api/v1/mappings/${id}`);

/** Each field is a type, or an object with `type` and more. */
export function avro(fields, name = "Record") {
  const declared = Object.entries(fields).map(([name, it]) => ({ name, ...(it.type ? it : { type: it }) }));
  return { schema: JSON.stringify({ type: "record", name, fields: declared }) };
}

export const protobuf = (text) => ({ schemaType: "PROTOBUF", schema: `syntax = "proto3"; package shop; ${text}` });

/** Leaves `second` waiting, and gives the ids of the mappings that it needs, the one to it first. */
export async function hold(subject, first, second) {
  await register(subject, first);
  await configure(subject, { evolution: "mapped" });
  const { mappings } = await register(subject, second, 409);
  return mappings.map((mapping) => mapping.id);
}

export const RENAMING = "MATCH Record TO Record\nCOPY id\nRENAME name TO title\n";

/** Stores a mapping between two versions that does not depend on the mapper, and gives its id. */
export async function propose(subject, stl = RENAMING) {
  await register(subject, avro({ id: "long", name: "string" }));
  return (
    await call("POST", "/api/v1/mappings", {
      subject,
      source: { subject },
      target: avro({ id: "long", title: "string" }),
      stl,
    })
  ).id;
}

export async function edit(id, stl) {
  await call("PUT", `/api/v1/mappings/${id}`, { revision: (await getMapping(id)).revision, stl });
}

export async function decide(id, verb) {
  await call("POST", `/api/v1/mappings/${id}/${verb}`, { revision: (await getMapping(id)).revision });
}

export async function eventually(holds) {
  const deadline = Date.now() + 90_000;
  while (!(await holds())) {
    assert.ok(Date.now() < deadline, `it never held that ${holds}`);
    await setTimeout(100);
  }
}
