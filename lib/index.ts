export type {
  AttachOptions,
  BrowserbaseAccess,
  BrowserbaseOptions,
  StagehandLike,
} from "./core/browserbase.js";
export type {
  DownloadedFile,
  DownloadGrant,
  DownloadOptions,
  UploadGrant,
  UploadOptions,
} from "./core/grants.js";
export type { LoggingOptions, LogRecord } from "./core/logging.js";
export type {
  ConnectOptions,
  DialogHandler,
  DriverOptions,
  LaunchOptions,
  PrivacyOptions,
  ScreenshotOptions,
} from "./core/options.js";
export type { TracerLike } from "./core/tracing.js";
export { type WebFetchToolDefinition, webFetchToolDefinition } from "./fetch/tool.js";
export {
  type WebFetchFailure,
  type WebFetchParams,
  type WebFetchResult,
  type WebFetchSuccess,
} from "./fetch/web-fetch.js";
export type {
  Cookie,
  Dialog,
  DownloadCandidate,
  LogLevel,
  OriginStorage,
  ProxyOption,
  ProxySettings,
  StorageState,
  Timeouts,
  Viewport,
} from "./generated/browser.js";
export type { FieldHints } from "./generated/page.js";
export { createComputerToolset } from "./openai/computer.js";
export { FollowspotDriver } from "./openai/driver.js";
export type { CallOptions } from "./openai/members.js";
export type { WebFetchAi } from "./openai/summarize.js";
export {
  createBrowserToolset,
  defaultConfirm,
  makeUrlPolicy,
  type ToolsetOptions,
} from "./openai/toolset.js";
export { createWebFetchFunction, webFetch, type WebFetchOptions } from "./openai/web-fetch.js";
export * from "./recorder/index.js";
