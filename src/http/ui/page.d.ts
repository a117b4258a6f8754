// The types that the page's modules share. They are for the checker alone, and are not served.

/** What an element can hold. Lists may be nested, and false, null and undefined are left out. */
type Content = Node | string | number | false | null | undefined | Content[];

type Attributes = Record<string, string | number | boolean | null | undefined | object>;

/** The element that a selector such as `button.primary` makes. */
type ElementOf<Selector> = Selector extends `${infer Tag}.${string}`
  ? ElementOf<Tag>
  : Selector extends keyof HTMLElementTagNameMap
    ? HTMLElementTagNameMap[Selector]
    : HTMLElement;

/** The parameters of an address. */
type Query = Record<string, string>;

/** `notice` comes from the action that had the page drawn again. */
type Page = (query: Query, notice?: Content) => Promise<Content>;

/** What each tab of a subject's page is given. */
interface SubjectView {
  name: string;
  /** Oldest first. A soft-deleted one is negative. */
  versions: number[];
  config: Config;
  origins: SettingOrigins;
  caller: Caller;
  query: Query;
}

interface SchemaPair {
  source: SchemaReference;
  target: SchemaReference;
}

/** One schema of a mapping on the workbench. */
interface Side {
  label: string;
  reference: SchemaReference;
}

/** The state of the text on the workbench. */
interface Edit {
  stl: string;
  isEdited: boolean;
  isValid: boolean;
  isComplete: boolean;
}

/** What has been typed on a mapping's page and not saved. */
interface ReviewDraft {
  note: string;
  edit?: { revision: number; stl: string };
}

/** A file on the Files page, with the options that it is read by. */
interface DataFile {
  name: string;
  /** The name without its extensions. */
  stem: string;
  upload(route: string, more?: Query): Promise<string>;
  infer(output: string): Promise<string>;
}

interface FieldNode extends Field {
  name: string;
  depth: number;
  children: FieldNode[];
}
