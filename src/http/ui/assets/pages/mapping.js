// One stored mapping, and the decision on it.

import { get, path, post, put } from "../api.js";
import { action, card, fill, h, heading, table, time, to } from "../dom.js";
import { direction, endName, status } from "../parts/mappings.js";
import { workbench } from "../parts/workbench.js";

export default async function mapping({ id }) {
  const route = path`/api/v1/mappings/${id}`;
  const [stored, queue] = await Promise.all([get(route), get("/api/v1/mappings?status=proposed")]);
  const { subject, source, target } = stored;
  const side = (end) => ({ label: endName(end), reference: { subject, fingerprint: end.fingerprint, message: end.message } });
  const note = h("input", { "aria-label": "Note", placeholder: "Note for the history" });
  const [buttons, outcome] = [h("div.actions"), h("div")];
  let { revision, lastEvent } = stored;

  const button = (selector, label, ...steps) =>
    action(selector, label, outcome, async () => {
      for (const step of steps) await step();
      dispatchEvent(new Event("stale"));
    });
  const decide = (verb, which) => () => post(`${route}/${verb}`, { revision: which ?? revision, lastEvent, note: note.value });

  function offer({ stl, isEdited, isValid, isComplete }) {
    const save = async () => {
      const saved = await put(route, { revision, stl, note: note.value });
      // Only our own edit counts as seen, so an approval fails if a decision came in between.
      lastEvent += saved.revision - revision;
      revision = saved.revision;
    };
    const enabled = (condition, element) => Object.assign(element, { disabled: !condition });
    const choices = isEdited
      ? [
          button("button", "Discard edits"),
          enabled(isValid, button("button", "Save", save)),
          enabled(isValid && isComplete, button("button.primary", "Save and approve", save, decide("approve"))),
        ]
      : [
          stored.approvedRevision && button("button.danger", "Revoke", decide("revoke", stored.approvedRevision)),
          stored.status === "rejected" && button("button", "Propose again", save),
          stored.status === "proposed" && [
            button("button.danger", "Reject", decide("reject")),
            button("button", "Waive", decide("waive")),
            enabled(isComplete, button("button.primary", "Approve", decide("approve"))),
          ],
        ];
    fill(buttons, choices);
  }

  const examples = stored.examples.map((example) => example.input);
  const bench = await workbench({ source: side(source), target: side(target), report: stored, records: examples, onChange: offer });
  const others = queue.filter((other) => other.id !== stored.id);
  const next = stored.status !== "proposed" && (others.find((other) => other.subject === subject) ?? others.at(-1));
  return [
    heading(
      [subject, " ", h("span.muted", direction(stored))],
      [
        status(stored),
        ` Mapping ${stored.id}, revision ${revision}, `,
        time(stored.updatedAt),
        ` by ${stored.updatedBy}`,
        stored.approvedRevision < revision && ` · consumers still get revision ${stored.approvedRevision}`,
      ],
      note,
      buttons,
    ),
    outcome,
    next && h("p.notice", "Next in the queue: ", h("a", { href: to("mapping", { id: next.id }) }, `${next.subject}, ${direction(next)}`)),
    bench,
    card("History", table(["When", "Who", "What", "Revision", "Note"], stored.history.toReversed().map(event))),
  ];
}

const event = ({ at, by, action, revision, waiver, note }) => [time(at), by, deed(action, waiver), revision, note];

function deed(action, isWaiver) {
  if (!isWaiver) return action.replace("_", "-");
  return ["approve", "waive"].includes(action) ? "waive" : `${action} waiver`;
}
