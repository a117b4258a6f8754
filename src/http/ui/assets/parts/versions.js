// A registered version, and its text.

import { get, parseExactly, path } from "../api.js";

/** @type {(subject: string, version: string | number) => Promise<StoredVersion>} */
export const getVersion = (subject, version) => get(path`/subjects/${subject}/versions/${version}?deleted=true`);

/** @type {(stored: StoredVersion) => string} */
export const indented = ({ schemaType, schema }) =>
  schemaType === "PROTOBUF" ? schema : JSON.stringify(parseExactly(schema), null, 2);
