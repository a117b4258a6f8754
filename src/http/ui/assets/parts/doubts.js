// A doubt is settled by a comment in the STL, which the registry turns into evidence.

const EVIDENCE = "settled: ";

/** @type {(field: Candidate) => string[]} */
export const settledDoubts = ({ evidence }) =>
  evidence.filter((it) => it.startsWith(EVIDENCE)).map((it) => it.slice(EVIDENCE.length));

/** @type {(field: Candidate) => string[]} */
export const otherEvidence = ({ evidence }) => evidence.filter((it) => !it.startsWith(EVIDENCE));

/** @type {(stl: string) => string} */
export const withoutDoubts = (stl) => stl.replace(/^ *-- (review|settled):.*\n?/gm, "");

/**
 * The text with the doubt's comment exchanged, or with a new one above the field.
 * @type {(stl: string, field: FieldReport, doubt: string, isSettled: boolean) => string}
 */
export function withDoubt(stl, field, doubt, isSettled) {
  const [open, settled] = [`-- review: ${doubt}`, `-- settled: ${field.to}: ${doubt}`].map(onOneLine);
  const lines = stl.split("\n");
  const isOwn = (/** @type {string} */ line) => field.stl.includes(line.trim());
  // Several fields may have a doubt in the same words.
  const isAboveField = (/** @type {number} */ at) =>
    isOwn(lines.slice(at).find((line) => !line.trim().startsWith("--")) ?? "");
  const at = lines.findIndex((line, at) =>
    isSettled ? onOneLine(line) === open && isAboveField(at) : onOneLine(line) === settled,
  );
  const comment = isSettled ? settled : open;
  return (at < 0 ? lines.toSpliced(lines.findIndex(isOwn), 0, comment) : lines.with(at, comment)).join("\n");
}

/** @type {(text: string) => string} */
const onOneLine = (text) => text.replace(/\s+/g, " ").trim();
