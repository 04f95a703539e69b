// Generated from lib/ by `npm run generate`.
/// <reference lib="esnext.disposable" />

import { ComputerToolset } from 'openai/helpers/computer';
import { BrowserMember, BrowserArguments, BrowserResult, BrowserState, BrowserOptions, BrowserReadOptions, BrowserToolset } from 'openai/helpers/browser';
import OpenAI from 'openai';
import { RunnerFunction } from 'openai/helpers/responses-tool-runner';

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
     * The URL of the frame that opened it.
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
     * The origin that it came from; for a `data:` URL, that of the page.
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
     * The folder in which the private quarantine is made. Defaults to the system's temporary folder. A snap always uses its own.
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
     * A proxy for all traffic. A launched browser defaults to the variables that curl reads, such as
     * `https_proxy` and `no_proxy`.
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
     * domain's subdomains get them too, and no other host does, even after a redirect. They are sent
     * over plain http only to loopback, or if the key starts with `http://`.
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
    /** The browser's debugging URL: `ws://`, `wss://` or `http://`. */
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
    /** Joins this running session. Browserbase ends it on `close()`, unless it was created with `keepAlive`. */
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

/** A real browser, with no tie to any SDK. Close it when done. */
declare class Driver implements AsyncDisposable {
    #private;
    static launch(options?: LaunchOptions): Promise<Driver>;
    static connect(options: ConnectOptions): Promise<Driver>;
    static browserbase(options?: BrowserbaseOptions): Promise<Driver>;
    static attach(stagehand: StagehandLike, options?: AttachOptions): Promise<Driver>;
    isolated(options?: DriverOptions): Promise<Driver>;
    /** The id of a launched browser's process. */
    get pid(): number | undefined;
    /** The id of a Browserbase session. */
    get sessionId(): string | undefined;
    /** Cookies and local storage, in Playwright's format, for the `storageState` option. */
    storageState(): Promise<StorageState>;
    /** Ends a launched browser, or leaves a connected one as it was. It may be called again. */
    close(): Promise<void>;
    /** The same as `close()`, for `await using`. */
    [Symbol.asyncDispose](): Promise<void>;
}

/**
 * How content is written.
 */
type WebFetchFormat = "text" | "markdown";

/**
 * What the application decides about a fetch.
 */
type FetchSettings = {
    /**
     * If set, the only hosts that may be reached: names (with their subdomains), IP addresses and
     * CIDR ranges. A loopback, private or link-local address is refused unless it is named here.
     */
    allowedDomains?: Array<string>;
    /**
     * Hosts that may not be reached, in the same form. This list wins.
     */
    blockedDomains?: Array<string>;
    /**
     * Admits loopback and private addresses, but not link-local ones. Defaults to `false`.
     */
    allowPrivateNetwork?: boolean;
    /**
     * The time for loading and reading the page, from when the fetch gets its turn. Defaults to 30,000.
     */
    timeoutMs?: number;
    /**
     * The longest `content`. Defaults to 100,000; `Infinity` cuts nothing.
     */
    maxChars?: number;
    /**
     * Defaults to `text`. Markdown keeps headings, lists, tables, code and links.
     */
    format?: WebFetchFormat;
};
/**
 * What a page holds.
 */
type FetchedPage = {
    /**
     * The address that was asked for, or the one that it led to.
     */
    url: string;
    /**
     * The address that was asked for, if it led to another.
     */
    requestedUrl?: string;
    /**
     * The page's title; empty if it has none.
     */
    title: string;
    /**
     * Text or Markdown, as `format` says.
     */
    content: string;
    /**
     * The page's description, or else its lead. Given with the main content, or written by `ai`.
     */
    summary?: string;
    /**
     * With `extractText: false`, the absolute address of each visible link.
     */
    links?: Array<string>;
    /**
     * With `extractText: false`, the absolute address of each visible image.
     */
    images?: Array<string>;
    /**
     * Whether `content` was cut, at `maxChars` or at the limit on a page's size.
     */
    truncated: boolean;
    /**
     * What is missing from the result, and why.
     */
    note?: string;
};

/** What a model may choose. */
interface WebFetchParams {
    /** An http or https URL. With no scheme, `https` is assumed. */
    url: string;
    /** A CSS selector. The content is then the text of what it matches, in every frame and shadow root. */
    selector?: string | null;
    /** With `false`, the content is the whole page's text, and `links` and `images` are listed. */
    extractText?: boolean | null;
}
/** What the application decides. */
interface FetchOptions extends FetchSettings {
    /** Ends the fetch, with a failure as its result. */
    signal?: AbortSignal;
    /** Fetches in this driver's browser, with its cookies, headers and proxy. Its domain lists hold too. */
    driver?: Driver;
}
/** A page's content. */
interface WebFetchSuccess extends FetchedPage {
    /** Never set. It tells a success from a failure. */
    error?: undefined;
    /** When the fetch ended, in ISO 8601. */
    timestamp: string;
    /** With `ai.schema`, what the model filled in. */
    data?: unknown;
}
/** Why there is no content. */
interface WebFetchFailure {
    /** Tells a failure from a success. */
    error: true;
    /** The kind of failure. */
    message: "Invalid URL format" | "Unable to resolve domain" | "Connection refused" | "Timeout while loading page" | "Failed to navigate to page" | "Failed to extract content from page";
    /** The cause. */
    details: string;
    /** When the fetch ended, in ISO 8601. */
    timestamp: string;
    /** The tool that failed. */
    toolName: "web-fetch";
    /** The URL that was asked for. */
    url: string;
}
/** What {@link webFetch} resolves to. */
type WebFetchResult = WebFetchSuccess | WebFetchFailure;

/** A tool for any registry that takes a JSON Schema. */
interface WebFetchToolDefinition {
    /** `web-fetch`. */
    name: string;
    /** What the model is told about the tool. */
    description: string;
    /** The JSON Schema of {@link WebFetchParams}. */
    parameters: {
        type: "object";
        properties: Record<string, object>;
        required: string[];
        additionalProperties: false;
    };
    /** Fetches with the default options. Arguments after the first, which registries fill, are ignored. */
    execute(params: WebFetchParams): Promise<WebFetchResult>;
}
/** Web fetch with its default options, for a tool registry other than the OpenAI SDK's runner. */
declare const webFetchToolDefinition: WebFetchToolDefinition;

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
declare abstract class Members extends Driver {
    #private;
    /** Opens a URL, or goes `back`, `forward` or `reload`. */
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
declare class FollowspotDriver extends Members {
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
     * inherits `proxy`, `userAgent` and `locale`, and `allowedDomains` unless it is given its own. Its `blockedDomains` add to these.
     */
    isolated(options?: DriverOptions): Promise<FollowspotDriver>;
    /** The tabs and the latest changes, from memory. It never throws. */
    state(): BrowserState;
    storageState(): Promise<StorageState>;
    close(): Promise<void>;
}

/**
 * The SDK's `ComputerToolset`, with the active tab as its screen. It has no address bar, so navigate first.
 *
 * An error would end the whole run, so an action that cannot be done has no effect, as on a real screen,
 * and is logged. Only a lost browser or a screen that cannot be captured throws.
 */
declare function createComputerToolset(driver: FollowspotDriver): ComputerToolset;

/** A model that reads the extracted content. */
interface WebFetchAi {
    /** Its retries and timeout apply. */
    client: Pick<OpenAI, "responses">;
    /** A model of the Responses API. */
    model: string;
    /** What to summarize, or what to look for. */
    instruction?: string;
    /** A JSON Schema of an object. The model fills it in, as `data`, in place of writing `summary`. */
    schema?: Record<string, unknown>;
}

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
 * `urlPolicy` is asked after the domain lists have passed a URL, and gets it as it will be opened.
 */
declare function createBrowserToolset(driver: FollowspotDriver, options?: BrowserOptions & {
    confirmReads?: undefined;
}): BrowserToolset;
/** With `confirmReads`, `confirm` is also asked before those reads. */
declare function createBrowserToolset(driver: FollowspotDriver, options: BrowserReadOptions): BrowserToolset;
/** For options of either kind. Only the two signatures above can type an inline `confirm`'s parameter. */
declare function createBrowserToolset(driver: FollowspotDriver, options?: ToolsetOptions): BrowserToolset;

/** What the application decides. */
interface WebFetchOptions extends FetchOptions {
    /** Has a model write `summary`, or fill a schema as `data`. */
    ai?: WebFetchAi;
}
/**
 * Loads a page in a browser, waits for its content to settle, and returns that as text. It never throws:
 * a failure is a result with `error: true`. Loopback, private and link-local addresses are refused unless
 * the options admit them.
 *
 * @example
 * const page = await webFetch({ url: "https://example.com" }, { format: "markdown" });
 * console.log(page.error ? page.details : page.content);
 */
declare function webFetch(params: WebFetchParams, options?: WebFetchOptions): Promise<WebFetchResult>;
/**
 * Web fetch as a function of `ResponsesToolRunner`. The model chooses `url`, `selector` and `extractText`,
 * and nothing else. A failure goes to the model as its result, and the run goes on.
 *
 * @throws TypeError if an option is wrong.
 * @example
 * new ResponsesToolRunner({ functions: [createWebFetchFunction({ format: "markdown" })] });
 */
declare function createWebFetchFunction(options?: WebFetchOptions): RunnerFunction;

/**
 * One element that a failed action's selector matched.
 */
type InspectedElement = {
    selector: string;
    tag: string;
    text: string;
    visible: boolean;
    disabled: boolean;
    inViewport: boolean;
    pointerEvents?: string;
    /**
     * What lies on top of its centre.
     */
    coveredBy?: string;
};

/**
 * What became of one stored run.
 */
type Analysis = {
    "status": "analyzed";
    id: string;
    flags: number;
} | {
    "status": "already-analyzed";
    id: string;
} | {
    "status": "still-running";
    id: string;
} | {
    "status": "error";
    id: string;
    error: string;
};
/**
 * Whose detectors judge a run.
 */
type AnalysisMode = "live" | "steplight";
/**
 * Which stored runs to analyze.
 */
type AnalyzeOptions = {
    /**
     * The folder that holds the runs. Default: `STEPLIGHT_DIR`, else `.steplight/runs`.
     */
    dir?: string;
    /**
     * Default: every run.
     */
    id?: string;
    /**
     * Default: `STEPLIGHT_ENCRYPTION_KEY`.
     */
    encryptionKey?: string;
    /**
     * Default: `STEPLIGHT_PASSPHRASE`.
     */
    passphrase?: string;
    /**
     * Also runs that never ended, as after a crash. Never set it while one is being recorded.
     */
    includeRunning?: boolean;
};
/**
 * How much of a run is stored.
 */
type CaptureLevel = "minimal" | "standard" | "full";
/**
 * Why an action on an element failed.
 */
type Diagnosis = {
    selector: string;
    /**
     * -1 if the selector could not be evaluated.
     */
    matchCount: number;
    elements: Array<InspectedElement>;
    /**
     * The likeliest first.
     */
    reasons: Array<string>;
    /**
     * Controls that look like the one that is missing.
     */
    similar: Array<string>;
};
/**
 * A suspicious moment.
 */
type Flag = {
    type: FlagType;
    severity: Severity;
    message: string;
    evidence: string;
};
/**
 * What a detector found.
 */
type FlagType = "hidden_instruction" | "cross_domain_data" | "sensitive_data_outbound" | "suspicious_redirect" | "stuck_loop";
/**
 * What a page's text would cost a model, at four characters a token.
 */
type PageTokens = {
    total: number;
    visibleChars: number;
    hiddenChars: number;
    /**
     * In navigation, footers, sidebars, cookie notices and advertisements.
     */
    boilerplateChars: number;
    boilerplateShare: number;
    estimated: true;
};
/**
 * Which stored run to read.
 */
type ReadRunOptions = {
    /**
     * The folder that holds the runs. Default: `STEPLIGHT_DIR`, else `.steplight/runs`.
     */
    dir?: string;
    /**
     * Default: the run that started last.
     */
    id?: string;
    /**
     * Default: `STEPLIGHT_ENCRYPTION_KEY`.
     */
    encryptionKey?: string;
    /**
     * Default: `STEPLIGHT_PASSPHRASE`.
     */
    passphrase?: string;
};
/**
 * The content of `run.json`.
 */
type RunHeader = {
    formatVersion?: number;
    id: string;
    task: string;
    /**
     * Milliseconds since the Unix epoch.
     */
    startedAt: number;
    endedAt?: number;
    status: RunStatus;
    meta: Record<string, string | boolean>;
};
/**
 * What a run stores, and where.
 */
type RunSettings = {
    /**
     * What the agent was asked to do.
     */
    task: string;
    /**
     * The folder that holds the runs. Default: `STEPLIGHT_DIR`, else `.steplight/runs`.
     */
    dir?: string;
    /**
     * Default: `"standard"`. The organisation's policy may lower it.
     */
    captureLevel?: CaptureLevel;
    /**
     * Stored with the run, redacted.
     */
    meta?: Record<string, string | boolean>;
    /**
     * Records nothing unless there is a key or a passphrase. Either of those encrypts without it.
     */
    encrypt?: boolean;
    /**
     * 32 bytes, as 64 hex digits or base64. Default: `STEPLIGHT_ENCRYPTION_KEY`.
     */
    encryptionKey?: string;
    /**
     * Default: `STEPLIGHT_PASSPHRASE`.
     */
    passphrase?: string;
    /**
     * `"live"`, the default, flags steps as they happen. `"steplight"` raises no flags, and leaves page text
     * and request bodies in the run's folder until `steplight analyze` or `analyze()` has read them.
     */
    analysis?: AnalysisMode;
};
/**
 * Whether a run is over, and how it went.
 */
type RunStatus = "running" | "success" | "failed";
/**
 * How serious a flag is.
 */
type Severity = "low" | "medium" | "high" | "critical";
/**
 * One line of `steps.jsonl`.
 */
type Step = {
    id: string;
    runId: string;
    /**
     * Its position in the run, from 0.
     */
    index: number;
    kind: StepKind;
    /**
     * Milliseconds since the Unix epoch.
     */
    timestamp: number;
    durationMs?: number;
    /**
     * The page's URL; for a download, the file's.
     */
    url?: string;
    targetSelector?: string;
    /**
     * The element's text, the page's title or the note itself.
     */
    targetText?: string;
    request?: StepRequest;
    /**
     * The file that holds the page's text, relative to the run's folder.
     */
    snapshotRef?: string;
    flags: Array<Flag>;
    /**
     * The id of the read whose hidden instruction this action seems to follow.
     */
    causedBy?: string;
    /**
     * The id of the note for the model turn that chose this action.
     */
    decidedBy?: string;
    error?: string;
    diagnosis?: Diagnosis;
    tokens?: PageTokens;
};
/**
 * What a step records.
 */
type StepKind = "navigate" | "page_read" | "click" | "type" | "form_submit" | "network_request" | "download" | "agent_note" | "error";
/**
 * A request that a page made, or a form's destination.
 */
type StepRequest = {
    method: string;
    url: string;
    /**
     * The redacted start of the body, at capture level `full`.
     */
    bodyPreview?: string;
    resourceType?: string;
    status?: number;
    bodyBytes?: number;
    contentType?: string;
    contentLength?: number;
    error?: string;
    /**
     * Set by Steplight's browser extension.
     */
    source?: string;
};

/** Where spans are sent, by OTLP/HTTP. */
interface OtelOptions {
    /** The collector's base URL. Default: the `OTEL_EXPORTER_OTLP_` variables, else `http://localhost:4318`. */
    endpoint?: string;
    /** Sent with the request. The environment's headers go only to the environment's endpoint. */
    headers?: Record<string, string>;
}

/** A response of the Responses API. */
interface ModelResponse {
    output: readonly {
        type: string;
    }[];
}
/** What `ResponsesToolRunner.iterate` yields. */
interface ModelTurn<R extends ModelResponse = ModelResponse> {
    response: R;
    step: number;
    final: boolean;
    toolsExecuted: boolean;
}

/** A flag, and the step that raised it. */
interface RunFlag extends Flag {
    stepId: string;
    stepIndex: number;
    /** The URL of the step's page, as it is stored. */
    url?: string;
}
/** Callbacks that follow a run as it is recorded. What they throw is reported once, and stops nothing. */
interface RunListeners {
    /** Called with each flag as it is raised. */
    onFlag?: (flag: RunFlag, step: Step) => unknown;
    /** Called with each step, redacted as it is stored. In eager mode its `decidedBy` is added to the disk later. */
    onStep?: (step: Step) => unknown;
}
/** One agent task that is being recorded. Nothing that goes wrong with the recording makes a method throw. */
declare class Run implements AsyncDisposable {
    #private;
    /** The run's id, which names its folder. It is empty where policy forbids recording. */
    readonly id: string;
    /** The run's own folder. It is empty where policy forbids recording. */
    readonly dir: string;
    /** Whether steps are being stored, or were until the end. If not, stderr has said why. */
    get recording(): boolean;
    /** The flags so far. Those of the page that is open are all here by the time that `confirm` is called. */
    get flags(): readonly RunFlag[];
    /** Consumes `runner.iterate(...)`, notes each model turn, and resolves to the final response. */
    follow<R extends ModelResponse>(turns: AsyncIterable<ModelTurn<R>>): Promise<R>;
    /** Adds a note of your own. */
    note(text: string): void;
    /** Adds an `error` step. With a CSS selector, the step says why acting on that element may have failed. */
    reportError(error: unknown, selector?: string): Promise<void>;
    /**
     * Resolves when the open pages have been scanned, and every step so far is in `flags` and on the disk.
     * `createBrowserToolset` does this before it calls your `confirm`.
     */
    settle(): Promise<void>;
    /** Ends the run. Only the first call counts. A run that lost its browser ends as `failed`. */
    end(status?: "success" | "failed"): Promise<void>;
    [Symbol.asyncDispose](): Promise<void>;
}

/** A driver, or the URL of a browser that something else drives. */
type RecordSource = Driver | {
    cdpUrl: string;
};
/** What a run stores, where, and its listeners. */
interface RecordOptions extends RunSettings, RunListeners {
    /** Sends the stored run as OpenTelemetry spans when it ends. Default: if the environment names an OTLP endpoint. */
    otel?: boolean | OtelOptions;
}
/**
 * Starts recording a Steplight run. A wrong option is a `TypeError`, and an unreachable `cdpUrl` an error.
 * Anything else that prevents recording is reported on stderr, and gives a run whose `recording` is false.
 */
declare function record(source: RecordSource, options: RecordOptions): Promise<Run>;
/** Records a block. The run ends as `success`, or as `failed` if the block throws; the error is rethrown. */
declare function recording<T>(source: RecordSource, options: RecordOptions, block: (run: Run) => T | Promise<T>): Promise<T>;

/** A run as it is stored. */
interface StoredRun extends RunHeader {
    /** The run's own folder. */
    dir: string;
    steps: Step[];
    /** The page text of a `page_read` step, if any was stored. */
    snapshot(step: Pick<Step, "snapshotRef">): Promise<string | undefined>;
}
/** Reads a stored run, by default the one that started last. It may still be running. */
declare function readRun(options?: ReadRunOptions): Promise<StoredRun>;
/** Flags the stored runs that were left unanalyzed, Steplight's Python SDK's included, and deletes their input. */
declare function analyze(options?: AnalyzeOptions): Promise<Analysis[]>;
/** Replaces each secret in `text` with `[REDACTED:<kind>]`, and leaves the rest as it is. */
declare function redact(text: string): string;

export { FollowspotDriver, Run, analyze, createBrowserToolset, createComputerToolset, createWebFetchFunction, defaultConfirm, makeUrlPolicy, readRun, record, recording, redact, webFetch, webFetchToolDefinition };
export type { Analysis, AnalysisMode, AnalyzeOptions, AttachOptions, BrowserbaseAccess, BrowserbaseOptions, CallOptions, CaptureLevel, ConnectOptions, Cookie, Diagnosis, Dialog, DialogHandler, DownloadCandidate, DownloadGrant, DownloadOptions, DownloadedFile, DriverOptions, FieldHints, Flag, FlagType, InspectedElement, LaunchOptions, LogLevel, LogRecord, LoggingOptions, OriginStorage, OtelOptions, PageTokens, PrivacyOptions, ProxyOption, ProxySettings, ReadRunOptions, RecordOptions, RecordSource, RunFlag, RunHeader, RunListeners, RunSettings, RunStatus, ScreenshotOptions, Severity, StagehandLike, Step, StepKind, StepRequest, StorageState, StoredRun, Timeouts, ToolsetOptions, TracerLike, UploadGrant, UploadOptions, Viewport, WebFetchAi, WebFetchFailure, WebFetchOptions, WebFetchParams, WebFetchResult, WebFetchSuccess, WebFetchToolDefinition };
