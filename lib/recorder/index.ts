export type { InspectedElement } from "../generated/events.js";
export type {
  Analysis,
  AnalysisMode,
  AnalyzeOptions,
  CaptureLevel,
  Diagnosis,
  Flag,
  FlagType,
  PageTokens,
  ReadRunOptions,
  RunHeader,
  RunSettings,
  RunStatus,
  Severity,
  Step,
  StepKind,
  StepRequest,
} from "../generated/recorder.js";
export type { OtelOptions } from "./otel.js";
export { record, recording, type RecordOptions, type RecordSource } from "./record.js";
export type { Run, RunFlag, RunListeners } from "./run.js";
export { analyze, readRun, redact, type StoredRun } from "./stored.js";
