// One OpenTelemetry span for each call. The types are spelled out so that the package need not be installed.

type Attributes = Record<string, string | number>;

/** What the driver uses of a `Tracer` from `@opentelemetry/api`. */
export interface TracerLike {
  startSpan(
    name: string,
    options: { attributes: Attributes },
  ): {
    setAttributes(attributes: Attributes): unknown;
    setStatus(status: { code: number }): unknown;
    end(): void;
  };
}

/** `SpanStatusCode.ERROR`. */
const ERROR = 2;

/** What a span says of its call. Arguments and results stay out of it. */
export interface TracedCall {
  member: string;
  /** The model's id for the call. */
  callId?: string;
  signal?: AbortSignal;
}

/** An error in the tracer must not fail the call. */
function ignoringErrors<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export async function traced<T>(
  tracer: TracerLike,
  { member, callId, signal }: TracedCall,
  tabId: string | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const attributes = {
    "browser.member": member,
    ...(tabId && { "browser.tab_id": tabId }),
    ...(callId && { "openai.call_id": callId }),
  };
  const span = ignoringErrors(() => tracer.startSpan(`browser.${member}`, { attributes }));
  const started = performance.now();
  let outcome = "ok";
  try {
    const result = await work();
    const status = (result as { status?: string }).status;
    if (status && status !== "completed") outcome = status;
    return result;
  } catch (error) {
    outcome = signal?.aborted ? "cancelled" : (error as Error).name;
    throw error;
  } finally {
    ignoringErrors(() => {
      span?.setAttributes({ "browser.outcome": outcome, "browser.duration_ms": performance.now() - started });
      if (outcome !== "ok" && outcome !== "cancelled") span?.setStatus({ code: ERROR });
      span?.end();
    });
  }
}
