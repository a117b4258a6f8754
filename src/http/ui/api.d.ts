// As much of the registry's bodies as the page reads.

type Action = "register" | "edit" | "askLlm" | "reject" | "approve" | "revoke" | "configure" | "audit" | "webhooks";

interface Caller {
  name: string | null;
  /** The reason against each action that would be refused. */
  refusals: Partial<Record<Action, string>>;
  separateApprover: boolean;
  requiresTrial: boolean;
  hasLlm: boolean;
}

interface SchemaReference {
  schemaType?: string;
  schema?: string;
  subject?: string;
  version?: number;
  fingerprint?: string;
  id?: number;
  message?: string;
}

interface StoredVersion {
  version: number;
  id: number;
  schemaType: string;
  schema: string;
  ts: number;
  deleted: boolean;
  references?: { subject: string; version: number }[];
}

interface Field {
  path: string;
  type: string;
  optional: boolean;
  default?: unknown;
  unit?: string;
  doc?: string;
}

interface Description {
  name: string;
  doc?: string;
  fields: Field[];
  records: unknown[];
  messages: string[];
}

interface Difference {
  kind: string;
  from?: string;
  to?: string;
  text: string;
}

interface Finding {
  path: string;
  back: boolean;
  meaning: boolean;
  message: string;
}

interface LineRun {
  same: boolean;
  before: string[];
  after: string[];
}

interface Candidate {
  from: string[];
  confidence: number;
  evidence: string[];
  doubts: string[];
  stl: string[];
}

interface FieldReport extends Candidate {
  to: string;
  review: boolean;
  alternatives: Candidate[];
}

interface MappingReport {
  verdict: "complete" | "incomplete" | "mismatch";
  stl: string;
  fields: FieldReport[];
  warnings: string[];
}

interface Mistake {
  line: number;
  column: number;
  message: string;
  help?: string;
}

interface MappingEnd {
  fingerprint: string;
  message?: string;
  version?: number;
  consumer?: string;
}

interface MappingSummary {
  id: number;
  subject: string;
  source: MappingEnd;
  target: MappingEnd;
  revision: number;
  status: "proposed" | "approved" | "rejected" | "waived";
  approvedRevision?: number;
  lastEvent: number;
  verdict: MappingReport["verdict"];
  flagged: number;
  updatedAt: string;
  updatedBy: string;
}

interface MappingEvent {
  action: string;
  revision: number;
  waiver?: boolean;
  by: string;
  at: string;
  note?: string;
}

interface StoredMapping extends MappingSummary, MappingReport {
  examples: { input: unknown }[];
  history: MappingEvent[];
  trials: Trial[];
  needsTrial: boolean;
}

interface FieldCount {
  path: string;
  count: number;
}

interface TrialFailure extends FieldCount {
  side?: "source" | "target";
  reason: string;
}

interface Trial {
  input: string;
  by: string;
  at: string;
  records: number;
  converted: number;
  tombstones?: number;
  otherSchemas?: number;
  failures: TrialFailure[];
  losses: (FieldCount & { kind: "dropped" | "rounded" | "defaulted" | "merged" })[];
  roundTrip?: { failures: TrialFailure[]; unrestored: FieldCount[] };
}

interface ConsumerStatus {
  subject: string;
  name: string;
  kind: "declared" | "running";
  caller: string;
  library?: string;
  lastSeen?: string;
  version?: number;
  ownSchema: boolean;
  behind: number;
  waiting: boolean;
  waitingFor: number[];
  deprecation?: Deprecation;
}

interface Deprecation {
  subject: string;
  version: number;
  date: string;
  reason: string;
}

interface DeprecatedVersion extends Deprecation {
  usedBy: { kind: string; name: string }[];
}

interface Period {
  revision: number;
  from: string;
  approvedBy: string;
  until?: string;
  endedBy?: string;
  waiver: boolean;
  revoked: boolean;
  suspended?: boolean;
}

interface WriterUse {
  writer: number;
  waiting: boolean;
  current: boolean;
  mappings: { id: number; revision: number }[];
  firstSeen: string;
  lastSeen: string;
}

interface RunningConsumer {
  name: string;
  caller: string;
  library: string;
  version?: number;
  consumer?: string;
  running: boolean;
  uses: WriterUse[];
}

interface DependentConsumer {
  name: string;
  declaredBy: string;
  from: number[];
}

interface Impact {
  mappings: (MappingSummary & { periods: Period[] })[];
  routes: { from: number; to: number }[];
  moreRoutes: boolean;
  shortcuts: MappingSummary[];
  declaredConsumers: DependentConsumer[];
  runningConsumers: RunningConsumer[];
  referrers: { subject: string; version: number }[];
}

interface Webhook {
  name: string;
  origin: string;
  format: string;
  events: string[];
  subjectPrefix?: string;
  registryUrl?: string;
  state: "working" | "failing" | "gone";
  failures: number;
  lastError?: string;
  nextAttemptAt?: string;
  secret?: string;
}

interface Config {
  compatibilityLevel: string;
  evolution?: string;
  requireTrial?: boolean;
  [key: string]: unknown;
}

interface SettingOrigins {
  subject: string;
  origins: Record<string, string | undefined>;
  hidesValues: boolean;
}

interface AuditEntry {
  at: string;
  actor: string;
  action: string;
  subject?: string;
  details: string[];
}

interface FoundVersion {
  subject: string;
  version: number;
  id: number;
  schemaType: string;
  registeredAt: number;
  deleted: boolean;
  deprecated: boolean;
}

interface FoundField {
  subject: string;
  version: number;
  message?: string;
  path: string;
  type: string;
  doc?: string;
}

interface FieldSearch {
  total: number;
  fields: FoundField[];
  pending: number;
  skipped: number;
}

interface SearchResults {
  total: number;
  subjects: FoundVersion[];
  ids: FoundVersion[];
}

interface HistogramBin {
  from: unknown;
  to: unknown;
  count: number;
}

interface FieldProfile {
  path: string;
  type: string;
  format?: string;
  enum?: unknown;
  candidate_key?: boolean;
  nulls: number;
  distinct: number;
  approximate?: string[];
  min?: unknown;
  max?: unknown;
  median?: unknown;
  histogram?: HistogramBin[];
  top?: { value: unknown; count: number }[];
}

interface FileProfile {
  rows: number;
  fields: FieldProfile[];
  warnings?: string[];
}
