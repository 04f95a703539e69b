// Generated from lib/ by `npm run generate`.
/// <reference lib="esnext.disposable" />

import { ComputerToolset } from 'openai/helpers/computer';
import { BrowserMember, BrowserArguments, BrowserResult, BrowserState, BrowserOptions, BrowserReadOptions, BrowserToolset } from 'openai/helpers/browser';

/**
 * One cookie.
 */
type Cookie = {
    /**
     * Its name.
     */
    name: string;
    /**
     * Its value.
     */
    value: string;
    /**
     * Its host. With a leading dot, subdomains get it too.
     */
    domain: string;
    /**
     * The path below which it is sent.
     */
    path: string;
    /**
     * When it expires, in seconds since 1970; -1 for the end of the session.
     */
    expires: number;
    /**
     * Whether scripts are kept from reading it.
     */
    httpOnly: boolean;
    /**
     * Whether it is sent only over HTTPS.
     */
    secure: boolean;
    /**
     * Which requests from other sites carry it.
     */
    sameSite: SameSite;
    /**
     * The top-level site under which a partitioned cookie is kept.
     */
    partitionKey?: string;
    /**
     * Whether a partitioned cookie was set below a frame of another site.
     */
    _crHasCrossSiteAncestor?: boolean;
};
/**
 * A dialog that a page has opened.
 */
type Dialog = {
    /**
     * What kind it is.
     */
    kind: "alert" | "confirm" | "prompt" | "other";
    /**
     * The page's words.
     */
    message: string;
    /**
     * The text that a prompt suggests.
     */
    defaultValue: string;
    /**
     * The address of the frame that opened it.
     */
    url: string;
};
/**
 * A finished download that a grant may accept.
 */
type DownloadCandidate = {
    /**
     * Unique to this download.
     */
    id: string;
    /**
     * The name that the site suggests, as one harmless path segment.
     */
    name: string;
    /**
     * The origin that it came from; for a `data:` address, that of the page.
     */
    origin: string;
    /**
     * Its size.
     */
    bytes: number;
    /**
     * The tab that started it.
     */
    tabId: string;
};
/**
 * Where downloads wait for `download_file`.
 */
type DownloadSettings = {
    /**
     * The folder in which the private quarantine is made. Defaults to the system's temporary folder.
     */
    dir?: string;
    /**
     * The largest file; a transfer is stopped when it passes this. Defaults to 1 GiB.
     */
    maxBytes?: number;
};
/**
 * How a driver reads and acts.
 */
type DriverSettings = {
    /**
     * The size of every tab, in CSS pixels. Defaults to 1280 by 720.
     */
    viewport?: Viewport;
    /**
     * Values that the model types as `{{name}}` and never sees.
     */
    secrets?: Record<string, {
        value: string;
        domains: string[];
    }>;
    /**
     * The most characters in one read, at least 500. Defaults to 20,000; `Infinity` reads the whole page.
     */
    maxReadChars?: number;
    /**
     * CSS selectors of elements to paint over in captures and leave out of reads, in every frame and shadow root.
     */
    maskSelectors?: Array<string>;
    /**
     * Deadlines, in milliseconds.
     */
    timeouts?: Timeouts;
};
/**
 * How closely the model looks at an image.
 */
type ImageDetail = "auto" | "low" | "high" | "original";
/**
 * An image encoding.
 */
type ImageFormat = "png" | "jpeg" | "webp";
/**
 * How captures are encoded and handed to the model.
 */
type ImageSettings = {
    /**
     * Defaults to `png`.
     */
    format?: ImageFormat;
    /**
     * From 0 to 100, for `jpeg` and `webp`.
     */
    quality?: number;
    /**
     * The `detail` that the model is asked to see a screenshot in. Defaults to `original`.
     */
    detail?: ImageDetail;
    /**
     * The same for `zoom`.
     */
    zoomDetail?: ImageDetail;
    /**
     * Marks each image as a breakpoint of the prompt cache. Defaults to `false`.
     */
    cacheBreakpoint?: boolean;
};
/**
 * How a local browser is started.
 */
type LaunchOptions$1 = {
    /**
     * Whether the browser runs with no window. Defaults to `true`.
     */
    headless?: boolean;
    /**
     * The browser to run. Defaults to `CHROME_PATH`, else an installed Chrome, Chromium or Edge.
     */
    chromePath?: string;
    /**
     * More command-line flags. Those that would bypass the domain lists are refused.
     */
    args?: Array<string>;
    /**
     * A profile folder to use and keep. Defaults to a temporary one that is removed on close.
     */
    userDataDir?: string;
};
/**
 * How much is logged. Each level includes those before it.
 */
type LogLevel = "off" | "error" | "warn" | "info" | "debug";
/**
 * Where a driver's pages may go, and what they take along.
 */
type NetworkOptions = {
    /**
     * If set, the only hosts that may be reached: names (with their subdomains), IP addresses and
     * CIDR ranges. Link-local addresses are refused unless they are named here.
     */
    allowedDomains?: Array<string>;
    /**
     * Hosts that may not be reached, in the same form. This list wins.
     */
    blockedDomains?: Array<string>;
    /**
     * Cookies and local storage to start with, in Playwright's format, or the path of such a file.
     */
    storageState?: StorageSource;
    /**
     * A proxy for all traffic. A launched browser defaults to `HTTPS_PROXY` and `NO_PROXY`.
     */
    proxy?: ProxyOption;
    /**
     * The `User-Agent` header, and what scripts see.
     */
    userAgent?: string;
    /**
     * A language tag such as `de-DE`, for `Accept-Language`, `navigator.language` and `Intl`.
     */
    locale?: string;
    /**
     * Request headers by domain, such as `{ "api.example.com": { Authorization: "…" } }`. A
     * domain's subdomains get them too, and no other host does, even after a redirect.
     */
    extraHeaders?: Record<string, Record<string, string>>;
};
/**
 * The local storage of one origin.
 */
type OriginStorage = {
    /**
     * Such as `https://example.com`.
     */
    origin: string;
    /**
     * Its entries.
     */
    localStorage: Array<StorageItem>;
};
/**
 * A proxy's address, alone or with its settings.
 */
type ProxyOption = string | ProxySettings;
/**
 * A proxy and how it is used.
 */
type ProxySettings = {
    /**
     * An `http://`, `https://` or `socks5://` address.
     */
    server: string;
    /**
     * The name to log in with.
     */
    username?: string;
    /**
     * Its password.
     */
    password?: string;
    /**
     * Hosts that are reached directly, separated by commas.
     */
    bypass?: string;
    /**
     * Leaves names to the proxy, for a network whose own DNS does not know outside hosts. What a
     * name resolves to is then not checked. Defaults to `false`.
     */
    resolvesNames?: boolean;
};
/**
 * A cookie's `SameSite` attribute.
 */
type SameSite = "Strict" | "Lax" | "None";
/**
 * One entry of local storage.
 */
type StorageItem = {
    /**
     * Its key.
     */
    name: string;
    /**
     * Its value.
     */
    value: string;
};
/**
 * A storage state, or the path of a JSON file that holds one.
 */
type StorageSource = string | StorageState;
/**
 * Cookies and local storage, as Playwright's `storageState()` gives them.
 */
type StorageState = {
    /**
     * The cookies of all sites.
     */
    cookies: Array<Cookie>;
    /**
     * Local storage, by origin.
     */
    origins: Array<OriginStorage>;
};
/**
 * Deadlines, in milliseconds.
 */
type Timeouts = {
    /**
     * For any call but a navigation. Defaults to 30,000.
     */
    action?: number;
    /**
     * For `navigate` and `new_tab`. Defaults to 30,000.
     */
    navigation?: number;
    /**
     * How long a page that has started to arrive may go on parsing before it is returned as it stands. Defaults to 3,000.
     */
    loading?: number;
    /**
     * How long a control gets to become enabled, visible and uncovered. Defaults to 1,000.
     */
    usable?: number;
    /**
     * How long `download_file` waits for a transfer that is under way. Defaults to 30,000.
     */
    downloadWait?: number;
};
/**
 * What `upload_file` may send.
 */
type UploadSettings = {
    /**
     * The folders that a granted path must be inside, once symbolic links are resolved. With none, only bytes can be granted.
     */
    roots?: Array<string>;
    /**
     * The largest file. Defaults to 50 MiB, and may be up to 256 MiB.
     */
    maxBytes?: number;
};
/**
 * A size in CSS pixels.
 */
type Viewport = {
    /**
     * From 1 to 8,192.
     */
    width: number;
    /**
     * From 1 to 8,192.
     */
    height: number;
};

/**
 * What is known about a field, apart from its value.
 */
type FieldHints = {
    /**
     * The role that reads give it, such as `textbox`.
     */
    role: string;
    /**
     * Its label.
     */
    name: string;
    /**
     * An input's type, or the tag of another field. A revealed password is still `password`.
     */
    inputType: string;
    /**
     * Its `autocomplete` attribute.
     */
    autocomplete: string;
    /**
     * Its `name`, `id`, `aria-label` and `placeholder` attributes.
     */
    attributes: Array<string>;
    /**
     * The host of its frame.
     */
    host: string;
};

type Resolved<T> = T | null | undefined | Promise<T | null | undefined>;
/** A file to upload: a path inside `roots`, or its bytes. The type defaults to the one that the name's extension implies. */
type UploadGrant = string | {
    name: string;
    buffer: Uint8Array;
    mimeType?: string;
};
/** Lets `upload_file` send the files that the application grants. */
interface UploadOptions extends UploadSettings {
    /**
     * The file for a grant id, which is spent by now. `origin` is that of the frame which would receive
     * it. Returning nothing, or throwing, refuses.
     */
    resolveGrant: (grantId: string, tabId: string, origin: string) => Resolved<UploadGrant>;
}
/** A download that a grant has accepted. */
interface DownloadedFile extends DownloadCandidate {
    /** Where it is in the quarantine. It is deleted once `deliver` has finished. */
    path: string;
}
/** One download that the application will take. */
interface DownloadGrant {
    /** Asked of each finished download, the newest first. Only `true` accepts. */
    accept: (candidate: DownloadCandidate) => boolean | Promise<boolean>;
    /** Copies, moves or reads the file. */
    deliver: (file: DownloadedFile) => unknown;
}
/** Lets pages download into a quarantine, from which `download_file` hands files to the application. */
interface DownloadOptions extends DownloadSettings {
    /** The grant for an id, which is spent once it accepts a file. Returning nothing, or throwing, refuses. */
    resolveGrant: (grantId: string, tabId: string) => Resolved<DownloadGrant>;
}

/** One entry of the log. */
interface LogRecord {
    /** How much it matters. */
    level: Exclude<LogLevel, "off">;
    /** One line, with no secret, private value or typed text in it. */
    message: string;
    /** Such as `member`, `callId` and `durationMs`. */
    data: Record<string, unknown>;
    /** `page` for a line of `read_diagnostics`, which goes through `redact` but is not logged. */
    source: "driver" | "page";
    /** Milliseconds since the epoch. */
    timestamp: number;
}
/** What is logged, and where. */
interface LoggingOptions {
    /** Defaults to `warn`. */
    level?: LogLevel;
    /** Gets each record. Without it, warnings and errors go to stderr. */
    onLog?: (record: LogRecord) => unknown;
    /** Returns the record, edited or not. Returning nothing, or throwing, drops it. */
    redact?: (record: LogRecord) => LogRecord | null | undefined;
}

type Attributes = Record<string, string | number>;
/** What the driver uses of a `Tracer` from `@opentelemetry/api`. */
interface TracerLike {
    startSpan(name: string, options: {
        attributes: Attributes;
    }): {
        setAttributes(attributes: Attributes): unknown;
        setStatus(status: {
            code: number;
        }): unknown;
        end(): void;
    };
}

/** Answers a dialog: `true` accepts, a string accepts a prompt with that text, and anything else dismisses. */
type DialogHandler = (dialog: Dialog) => boolean | string | undefined | Promise<boolean | string | undefined>;
/** Which fields are private. */
interface PrivacyOptions {
    /**
     * Return `true` to withhold a field's value; throwing withholds it too. It is asked once for each
     * distinct field. Passwords, cards and one-time codes are withheld whatever it says.
     */
    hideValues?: (field: FieldHints) => boolean | Promise<boolean>;
}
/** How captures are encoded and handed to the model. */
interface ScreenshotOptions extends ImageSettings {
    /** Stores an image and returns its OpenAI file id, which the model then gets in place of the bytes. */
    upload?: (bytes: Uint8Array, mimeType: string) => string | Promise<string>;
    /** Called on close, once for each id that `upload` returned. */
    release?: (fileId: string) => unknown;
}
/** The options that every way to get a driver takes. */
interface DriverOptions extends NetworkOptions, DriverSettings {
    /** How to answer alerts, confirms and prompts. Defaults to `"dismiss"`. `beforeunload` is always accepted. */
    dialogs?: "dismiss" | "accept" | DialogHandler;
    /** Which further fields are private. */
    privacy?: PrivacyOptions;
    /** How captures are encoded and handed to the model. */
    screenshot?: ScreenshotOptions;
    /** What `upload_file` may send. Without it, every upload is refused. */
    uploads?: UploadOptions;
    /** What `download_file` may hand over. Without it, pages cannot download. */
    downloads?: DownloadOptions;
    /** What is logged, and where. By default, warnings and errors go to stderr. */
    logging?: LoggingOptions;
    /** A tracer from `@opentelemetry/api`. Each call then makes one span, `browser.<member>`. */
    tracer?: TracerLike;
}
/** The options of `FollowspotDriver.launch`. */
interface LaunchOptions extends DriverOptions, LaunchOptions$1 {
}
/** The options of `FollowspotDriver.connect`. */
interface ConnectOptions extends DriverOptions {
    /** The browser's debugging address: `ws://`, `wss://` or `http://`. */
    cdpUrl: string;
}

/** How to reach Browserbase's API. */
interface BrowserbaseAccess {
    /** Defaults to `BROWSERBASE_API_KEY`. */
    apiKey?: string;
    /** Defaults to `BROWSERBASE_BASE_URL`, else the hosted API. */
    baseURL?: string;
}
/** The options of `FollowspotDriver.browserbase`. */
interface BrowserbaseOptions extends DriverOptions, BrowserbaseAccess {
    /** Defaults to `BROWSERBASE_PROJECT_ID`, else the key's own project. */
    projectId?: string;
    /** More fields for the Browserbase SDK's `sessions.create`, such as `region` or `browserSettings`. */
    session?: object;
    /** Leaves the new session running after `close()`. Defaults to `false`. */
    keepAlive?: boolean;
    /** Joins this running session instead of creating one, and never releases it. */
    sessionId?: string;
}
/** The options of `FollowspotDriver.attach`. The key is needed only for a Stagehand on Browserbase. */
interface AttachOptions extends DriverOptions, BrowserbaseAccess {
}
/** What `attach` needs of a Stagehand 4. */
interface StagehandLike {
    /** Its browser: local with a `cdpUrl`, or on Browserbase with a `sessionId`. */
    readonly browser: {
        readonly cdpUrl?: string | undefined;
        readonly sessionId?: string | undefined;
    };
}

/** What the SDK passes to a member beside its arguments. */
interface CallOptions {
    /** Cancels the call, which then rejects with the signal's reason. */
    signal?: AbortSignal | undefined;
}
/** Every member but `list_tabs`, which the SDK answers from `state()`. */
type DriverMember = Exclude<BrowserMember, "list_tabs">;
/** What a member resolves to. */
type MemberResult<M extends DriverMember> = string extends BrowserResult<M> ? string : BrowserResult<M>;
/** A member, with the SDK's own arguments. */
type Member<M extends DriverMember> = (args: BrowserArguments<M>, options?: CallOptions) => Promise<MemberResult<M>>;
/** The members of a driver. The SDK's toolset calls them; an application seldom does. */
declare abstract class Members {
    #private;
    /** Opens an address, or goes `back`, `forward` or `reload`. */
    readonly navigate: Member<"navigate">;
    /** Reads text and controls, from the scroll position on. */
    readonly read_page: Member<"read_page">;
    /** Lists the page's sections, or reads one. */
    readonly read_page_scoped: Member<"read_page_scoped">;
    /** Reads the visible text alone. */
    readonly get_page_text: Member<"get_page_text">;
    /** Searches the whole page for controls and text. */
    readonly find: Member<"find">;
    /** Waits for a text to be visible. */
    readonly wait_for: Member<"wait_for">;
    /** Clicks an element, once nothing covers it. */
    readonly click: Member<"click">;
    /** Clicks at a point of the viewport. */
    readonly click_at: Member<"click_at">;
    /** Moves the mouse over an element. */
    readonly hover: Member<"hover">;
    /** Moves the mouse to a point of the viewport. */
    readonly hover_at: Member<"hover_at">;
    /** Drags through points of the viewport. */
    readonly drag_path: Member<"drag_path">;
    /** Replaces what a field holds, or types at the caret. */
    readonly type: Member<"type">;
    /** Presses a chord, or several keys in turn. */
    readonly key: Member<"key">;
    /** Holds keys down for a time. */
    readonly hold_keys: Member<"hold_keys">;
    /** Chooses in a select, a combobox or a listbox. */
    readonly select_option: Member<"select_option">;
    /** Checks or unchecks a checkbox, switch or radio button. */
    readonly set_checked: Member<"set_checked">;
    /** Scrolls the page, or the pane under the mouse. */
    readonly scroll: Member<"scroll">;
    /** Scrolls an element or a text into view. */
    readonly scroll_to: Member<"scroll_to">;
    /** Captures the viewport. */
    readonly screenshot: Member<"screenshot">;
    /** Captures a region of the viewport at twice its size. */
    readonly zoom: Member<"zoom">;
    /** Opens a tab and makes it the active one. */
    readonly new_tab: Member<"new_tab">;
    /** Makes a tab the active one. */
    readonly switch_tab: Member<"switch_tab">;
    /** Closes a tab. */
    readonly close_tab: Member<"close_tab">;
    /** Runs a script in the page's own world. */
    readonly run_script: Member<"run_script">;
    /** Reads a tab's latest console or network lines. */
    readonly read_diagnostics: Member<"read_diagnostics">;
    /** Puts a granted file in a file input. */
    readonly upload_file: Member<"upload_file">;
    /** Hands a finished download to the application. */
    readonly download_file: Member<"download_file">;
}

/** A real browser for the OpenAI SDK's browser toolset. Pass it to `createBrowserToolset`, and close it when done. */
declare class FollowspotDriver extends Members implements AsyncDisposable {
    #private;
    private constructor();
    /** Starts a local Chrome, Chromium or Edge. A wrong option is a `TypeError` that names it. */
    static launch(options?: LaunchOptions): Promise<FollowspotDriver>;
    /** Joins a running browser and its tabs. `close()` leaves it running. */
    static connect(options: ConnectOptions): Promise<FollowspotDriver>;
    /** Drives a Browserbase session. One that this creates is released by `close()`. Needs `@browserbasehq/sdk`. */
    static browserbase(options?: BrowserbaseOptions): Promise<FollowspotDriver>;
    /** Joins the browser of a Stagehand 4. `close()` leaves both running. */
    static attach(stagehand: StagehandLike, options?: AttachOptions): Promise<FollowspotDriver>;
    /**
     * Another driver in the same browser process, with cookies, tabs and domain lists of its own. It
     * inherits `proxy`, `userAgent` and `locale`, and the lists if it is given neither.
     */
    isolated(options?: DriverOptions): Promise<FollowspotDriver>;
    /** The id of a launched browser's process. */
    get pid(): number | undefined;
    /** The id of a Browserbase session. */
    get sessionId(): string | undefined;
    /** The tabs and the latest changes, from memory. It never throws. */
    state(): BrowserState;
    /** Cookies and local storage, in Playwright's format, for the `storageState` option. */
    storageState(): Promise<StorageState>;
    /** Ends a launched browser, or leaves a connected one as it was. It may be called again. */
    close(): Promise<void>;
    /** The same as `close()`, for `await using`. */
    [Symbol.asyncDispose](): Promise<void>;
}

/**
 * The SDK's `ComputerToolset`, with the active tab as its screen. It has no address bar, so navigate first.
 *
 * An error would end the whole run, so an action that cannot be done has no effect, as on a real screen,
 * and is logged. Only a lost browser or a screen that cannot be captured throws.
 */
declare function createComputerToolset(driver: FollowspotDriver): ComputerToolset;

/** The SDK's own toolset options, with `confirm` and `urlPolicy` made optional. */
type ToolsetOptions = (BrowserOptions & {
    confirmReads?: undefined;
}) | BrowserReadOptions;
type Confirm = NonNullable<BrowserOptions["confirm"]>;
type UrlPolicy = NonNullable<BrowserOptions["urlPolicy"]>;
/** A `urlPolicy` that passes what the driver's domain lists do, for a toolset that you build yourself. */
declare function makeUrlPolicy(driver: FollowspotDriver): UrlPolicy;
/** A `confirm` that approves every member but `run_script`, `upload_file`, `download_file` and `read_diagnostics`. */
declare function defaultConfirm(driver: FollowspotDriver): Confirm;
/**
 * The SDK's `BrowserToolset` over a driver. Actions answer with what they changed in the page, unless
 * `confirmReads` gates reads or no reading member is selected. Closing the toolset leaves the driver open.
 *
 * `urlPolicy` is asked after the domain lists have passed an address, and gets it as it will be opened.
 */
declare function createBrowserToolset(driver: FollowspotDriver, options?: ToolsetOptions): BrowserToolset;

export { FollowspotDriver, createBrowserToolset, createComputerToolset, defaultConfirm, makeUrlPolicy };
export type { AttachOptions, BrowserbaseAccess, BrowserbaseOptions, CallOptions, ConnectOptions, Cookie, Dialog, DialogHandler, DownloadCandidate, DownloadGrant, DownloadOptions, DownloadedFile, DriverOptions, FieldHints, LaunchOptions, LogLevel, LogRecord, LoggingOptions, OriginStorage, PrivacyOptions, ProxyOption, ProxySettings, ScreenshotOptions, StagehandLike, StorageState, Timeouts, ToolsetOptions, TracerLike, UploadGrant, UploadOptions, Viewport };
