// A subject's settings, and where each comes from.

import { action, ask, unless } from "../../actions.js";
import { get, path, put, send } from "../../api.js";
import { fill, h } from "../../dom.js";
import { redraw } from "../../navigation.js";
import { badge, card, listed, select, table } from "../../widgets.js";

const LEVELS = ["NONE", ...["BACKWARD", "FORWARD", "FULL"].flatMap((level) => [level, `${level}_TRANSITIVE`])];
/** Each of these is inherited by itself. All other keys are Confluent's config, which is inherited as a whole. */
const SEPARATE = new Set(["evolution", "migrationRules", "migrationClients", "requireTrial", "mode"]);

/** @param {SubjectView} subject */
export default async function config({ name, config, origins: { origins, hidesValues }, caller }) {
  const { mode } = await get(path`/mode/${name}?defaultToGlobal=true`);
  const { compatibilityLevel, evolution = "strict", requireTrial = false, ...others } = config;
  const [outcome, refusal, ownsConfig] = [h("div"), caller.refusals.configure, origins.config === name];
  const cannotCopy =
    hidesValues &&
    !ownsConfig &&
    "The inherited config has sensitive values that you may not read, and they would be lost.";
  const settings = [
    {
      key: "compatibility",
      label: "Compatibility",
      value: compatibilityLevel,
      picker: unless(select(LEVELS, compatibilityLevel), refusal, cannotCopy),
    },
    {
      key: "evolution",
      label: "Evolution",
      value: evolution,
      picker: unless(select(["strict", "mapped"], evolution), refusal),
    },
    {
      key: "requireTrial",
      label: "Trial before approval",
      value: String(requireTrial),
      picker: unless(
        select(
          [
            ["false", "optional"],
            ["true", "required"],
          ],
          String(requireTrial),
        ),
        refusal,
      ),
      parse: JSON.parse,
    },
  ];

  async function save() {
    const changed = Object.fromEntries(
      settings
        .filter((it) => it.picker.value !== it.value)
        .map(({ key, picker, parse = String }) => [key, parse(picker.value)]),
    );
    if (Object.keys(changed).length === 0) return fill(outcome, h("p.notice", "Nothing has changed."));
    const copied = "compatibility" in changed && !ownsConfig ? await inheritedConfig(name) : {};
    const details = `A level of its own stops the subject from inheriting ${listed(Object.keys(copied))}. It gets a copy, which later changes will not reach.`;
    if (Object.keys(copied).length > 0 && !(await ask("Copy the inherited config?", details, "Copy and save"))) return;
    await put(path`/config/${name}`, { ...copied, ...changed });
    await redraw();
  }

  /** @param {string} key */
  async function inherit(key) {
    const own = Object.keys(origins).filter((key) => origins[key] === name && key !== "config" && !SEPARATE.has(key));
    const details = `A config is inherited as a whole, so the subject loses its own ${own.join(", ") || "config"}.`;
    if (SEPARATE.has(key)) await put(path`/config/${name}`, { [key]: null });
    else if (await ask("Inherit the config?", details, "Inherit")) await send("DELETE", path`/ui/api/config/${name}`);
    await redraw();
  }

  /** @param {string} key */
  function origin(key) {
    const scope = origins[key];
    if (scope === name) return badge("set here", "accent");
    if (scope !== undefined) return h("span.muted", `inherited from ${scope || "the registry"}`);
    return h("span.muted", key in others ? "inherited from the registry" : "the default");
  }

  const rows = settings.map(({ key, label, picker }) => {
    picker.ariaLabel = label;
    const isOwn = SEPARATE.has(key) ? origins[key] === name : ownsConfig;
    return [
      label,
      picker,
      origin(key),
      isOwn &&
        unless(
          action("button", "Inherit", outcome, () => inherit(key)),
          refusal,
        ),
    ];
  });
  const rest = Object.entries({ mode, ...others }).map(([key, value]) => [
    key,
    h("code", JSON.stringify(value)),
    origin(key),
  ]);
  return [
    card(
      "The gate",
      h(
        "p.muted",
        "Strict refuses a breaking version. Mapped accepts it once its mappings are approved, and consumers must then use them.",
      ),
      table(["Setting", "Value", "From", ""], rows),
      h(
        "div.row",
        unless(action("button.primary", "Save", outcome, save), refusal),
        h("p.muted", refusal ?? cannotCopy),
      ),
      outcome,
    ),
    card("Also in force", table(["Setting", "Value", "From"], rest)),
  ];
}

/**
 * All that a subject would lose by having a config of its own.
 * @param {string} name
 */
async function inheritedConfig(name) {
  const inForce = Object.entries(await get(path`/config/${name}?defaultToGlobal=true`));
  return Object.fromEntries(
    inForce.filter(([key]) => !SEPARATE.has(key) && !["compatibilityLevel", "alias"].includes(key)),
  );
}
