export type { AttachOptions, BrowserbaseAccess, BrowserbaseOptions, StagehandLike } from "./browserbase.js";
export { createComputerToolset } from "./computer.js";
export { FollowspotDriver } from "./driver.js";
export type { WebFetchAi } from "./fetch/ai.js";
export {
  webFetch,
  type WebFetchFailure,
  type WebFetchOptions,
  type WebFetchParams,
  type WebFetchResult,
  type WebFetchSuccess,
} from "./fetch/index.js";
export { createWebFetchFunction, type WebFetchToolDefinition, webFetchToolDefinition } from "./fetch/tool.js";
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
export type { DownloadedFile, DownloadGrant, DownloadOptions, UploadGrant, UploadOptions } from "./grants.js";
export type { LoggingOptions, LogRecord } from "./logging.js";
export type { CallOptions } from "./members.js";
export type {
  ConnectOptions,
  DialogHandler,
  DriverOptions,
  LaunchOptions,
  PrivacyOptions,
  ScreenshotOptions,
} from "./options.js";
export * from "./recorder/index.js";
export { createBrowserToolset, defaultConfirm, makeUrlPolicy, type ToolsetOptions } from "./toolset.js";
export type { TracerLike } from "./tracing.js";
